"""Running the `maegeri` command as a user does."""

import json
import re
import subprocess
import sys
import time

MAEGERI = [sys.executable, "-m", "maegeri_cli"]
# Whether the command says this depends on the cache and on the machine's speed.
COMPILING_NOTICE = re.compile(r"Compiling the model\..*\n")


def maegeri(*arguments, **options):
    """Runs the command to its end, and leaves out its notice of a long compilation."""
    done = subprocess.run(
        [*MAEGERI, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options
    )
    done.stderr = COMPILING_NOTICE.sub("", done.stderr)
    return done


def next_message(process):
    """The next line that a running command says, other than its notice of a long compilation."""
    return next(line for line in process.stderr if not COMPILING_NOTICE.match(line))


def maegeri_json(*arguments):
    done = maegeri(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def write_json(path, document):
    path.write_text(json.dumps(document))
    return path


def wait_for(condition, what, seconds=90, pause=0.03):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited {seconds} s in vain for {what}"
        time.sleep(pause)
    return value


def essence(result):
    """What must be the same however a job was run, from its `result.json`."""
    return {key: result[key] for key in ("state", "stopped_by", "evaluations", "best", "runs")}
