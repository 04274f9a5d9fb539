"""The `maegeri` command. Each command imports what it needs when it runs, to keep start-up short."""

import gc
import os
import sys


def main() -> None:
    # Maegeri runs its own threads; those of the linear algebra library would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing makes many objects and little garbage; collecting as often as usual adds a tenth of a second.
    gc.set_threshold(500_000)
    from maegeri.display.waiting import silence
    from maegeri.errors import InputError, MaegeriError, NotFoundError
    from maegeri_cli.app import app
    from maegeri_cli.output import say, show_warnings_plainly

    show_warnings_plainly()
    silence()
    try:
        app(prog_name="maegeri")
    except MaegeriError as error:
        say(f"Error: {error}")
        sys.exit(2 if isinstance(error, InputError | NotFoundError) else 1)
    finally:
        gc.freeze()  # spares the interpreter a last search for garbage as it exits
