"""Bundles the pages and the reports' script, as a step of building the wheel or of an editable install."""

import importlib.metadata
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_WEB = Path(__file__).parent
_ROOT = _WEB.parents[1]
_LIBRARIES = _WEB / "node_modules"
_PAGES = "api/maegeri_api/built"
_REPORTS = "shared/maegeri/report/built"
_REPORT_STYLES = ("base", "viewer", "result")
_PAGE_STYLES = (*_REPORT_STYLES, "app", "forms")


class BundlingHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        bundle()
        build_data["artifacts"] += [f"/{_PAGES}", f"/{_REPORTS}"]  # which Git ignores, and so would Hatch


def bundle() -> None:
    pages = _ROOT / _PAGES
    reports = _ROOT / _REPORTS
    for folder in (pages, reports):
        folder.mkdir(exist_ok=True)
    _deno("install", "--frozen")
    _script("app.tsx", pages / "app.js", libraries=("preact", "three", "yaml"))
    _script("report.tsx", reports / "report.js", libraries=("preact", "three"))
    _styles(_PAGE_STYLES, pages / "app.css")
    _styles(_REPORT_STYLES, reports / "report.css")
    shutil.copy(_WEB / "index.html", pages)
    swagger = _LIBRARIES / "swagger-ui-dist"
    for name in ("swagger-ui-bundle.js", "swagger-ui-bundle.js.LICENSE.txt", "swagger-ui.css"):
        shutil.copy(swagger / name, pages)
    for name in ("LICENSE", "NOTICE"):
        shutil.copy(swagger / name, pages / f"swagger-ui.{name}.txt")


def _script(source: str, target: Path, libraries: tuple[str, ...]) -> None:
    """It begins with the licences of the `libraries` in it, since a report carries it to other people."""
    _deno("bundle", "--minify", "--platform=browser", "--format=iife", f"--output={target}", f"src/{source}")
    licences = [f"{name}\n\n{(_LIBRARIES / name / 'LICENSE').read_text('utf-8')}" for name in libraries]
    notice = "/*!\n" + "\n".join(licences) + "*/\n"
    target.write_text(notice + target.read_text("utf-8"), "utf-8")


def _styles(names: tuple[str, ...], target: Path) -> None:
    sheets = [(_WEB / "styles" / f"{name}.css").read_text("utf-8") for name in names]
    target.write_text("\n".join(sheets), "utf-8")


def _deno(*arguments: str) -> None:
    # The package's own `find_deno_bin` does not look where pip puts a build's requirements.
    [program] = [file for file in importlib.metadata.files("deno") or () if file.name in ("deno", "deno.exe")]
    subprocess.run([str(program.locate()), "--quiet", *arguments], cwd=_WEB, check=True)


if __name__ == "__main__":
    bundle()
