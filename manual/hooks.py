"""What MkDocs calls while it builds the site.

A page asks for generated text by a marker on a line of its own, such as `<!-- generated: keys Job -->`.
The first word names one of `GENERATORS`, and the others are its arguments. The generated text takes the
place of the marker and of all that follows it, which is a note for those who read the page unbuilt.
"""

import re
from collections.abc import Callable
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import Files
from mkdocs.structure.pages import Page

from manual import commands, keys, links, local_search, python_names

GENERATORS: dict[str, Callable[..., str]] = {
    "commands": commands.all_commands,
    "forces": keys.force_keys,
    "keys": keys.document_keys,
    "python": python_names.all_names,
}
_MARKER = re.compile(r"^<!-- generated: (?P<request>.+) -->$", re.MULTILINE)


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, files: Files) -> str:
    docs = Path(config.docs_dir).resolve()
    path = docs / page.file.src_uri
    marker = _MARKER.search(markdown)
    if marker:
        generated = links.link_mentioned_pages(_generated(marker["request"]), path, docs)
        markdown = markdown[: marker.start()] + generated
    return links.name_source_files(markdown, path, docs)


def on_post_build(config: MkDocsConfig) -> None:
    local_search.write_worker_script(Path(config.site_dir))


def _generated(request: str) -> str:
    name, *arguments = request.split()
    if name not in GENERATORS:
        raise PluginError(f"Nothing generates '{name}'. Choose from: {', '.join(GENERATORS)}.")
    return GENERATORS[name](*arguments)
