"""Lets the search work when the site is opened from the disk, with no server and no network.

The theme searches in a web worker, and a browser starts no worker from a `file:` address. The theme's own
remedy is a script from another host. This one holds the worker's source, and starts it from memory.
"""

import json
from pathlib import Path
from string import Template

# `mkdocs.yml` lists this as a polyfill. The theme adds its own unless one is named like "iframe-worker".
_SCRIPT_PATH = "assets/javascripts/instead-of-iframe-worker.js"
_WORKER_PATTERN = "assets/javascripts/workers/search.*.min.js"
_SCRIPT = Template("""\
if (location.protocol === "file:") {
  const source = new Blob([$source], { type: "text/javascript" });
  window.Worker = class extends Worker {
    constructor() {
      super(URL.createObjectURL(source));
    }
  };
}
""")


def write_worker_script(site: Path) -> None:
    [worker] = site.glob(_WORKER_PATTERN)
    source = json.dumps(worker.read_text(encoding="utf-8"))
    (site / _SCRIPT_PATH).write_text(_SCRIPT.substitute(source=source), encoding="utf-8")
