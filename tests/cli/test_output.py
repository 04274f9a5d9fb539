import io
import sys

import pytest

from maegeri_cli.output import say


class Interrupted(io.StringIO):
    """A stream on which Ctrl-C arrives just as the first write is done."""

    def write(self, text):
        is_first = not self.getvalue()
        written = super().write(text)
        if is_first:
            raise KeyboardInterrupt
        return written


def test_an_interruption_leaves_no_half_line(monkeypatch):
    stream = Interrupted()
    monkeypatch.setattr(sys, "stderr", stream)
    with pytest.raises(KeyboardInterrupt):
        say("best 0.03")
    say("Stopped.")
    assert stream.getvalue() == "best 0.03\nStopped.\n"


def test_a_message_survives_a_closed_standard_error(capsys, monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)  # as Python leaves it after the shell's `2>&-`
    say("No jobs yet.")
    assert capsys.readouterr().out == "No jobs yet.\n"
