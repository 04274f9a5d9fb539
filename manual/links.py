"""Links that read well in the repository, made to work on the site."""

import os
import re
from pathlib import Path

_RELATIVE_LINK = re.compile(r"\[(?P<text>[^\]]*)\]\((?P<target>\.\./[^)#]*)\)")
_MENTIONED_PAGE = re.compile(r"(?<![\w/`])docs/(?P<page>[\w/-]+\.md)")


def name_source_files(markdown: str, page: Path, docs: Path) -> str:
    """The site holds only `docs`, so a link to another file of the repository becomes that file's path.

    A link to a file that does not exist is left as it is, for the strict build to refuse.
    """

    def replacement(link: re.Match[str]) -> str:
        target = (page.parent / link["target"]).resolve()
        if target.is_relative_to(docs) or not target.exists():
            return link[0]
        path = target.relative_to(docs.parent).as_posix()
        if path in link["text"]:
            return link["text"]
        return f"{link['text']} (`{path}`)"

    return _RELATIVE_LINK.sub(replacement, markdown)


def link_mentioned_pages(markdown: str, page: Path, docs: Path) -> str:
    """A docstring names a page by its path in the repository. That becomes a link with the page's title."""

    def replacement(mention: re.Match[str]) -> str:
        target = docs / mention["page"]
        if not target.exists():
            return mention[0]
        first_line = target.read_text(encoding="utf-8").partition("\n")[0]
        path = Path(os.path.relpath(target, page.parent)).as_posix()
        return f"[{first_line.removeprefix('# ')}]({path})"

    return _MENTIONED_PAGE.sub(replacement, markdown)
