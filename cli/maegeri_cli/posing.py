"""The command that predicts a posture."""

import contextlib
import json
import logging
import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from maegeri.errors import InputError, unknown
from maegeri_cli.output import Json, print_json, refuse_to_overwrite, say, writing_to

if TYPE_CHECKING:
    from maegeri.posture.answer import Posture

_FORMATS = (".svg", ".json")


def posture(
    request: Annotated[Path, typer.Argument(help="A .yaml or .json file.")],
    out: Annotated[
        list[Path] | None,
        typer.Option(
            help="A picture (.svg) or the answer (.json). Without it or --json, REQUEST's name as .svg."
        ),
    ] = None,
    shared_memory: Annotated[
        str | None, typer.Option(metavar="NAME", help="Keep answering a 3D program in this segment.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Predict how a person would stand to hold points of the body on their targets."""
    from maegeri.formats.saving import save_together
    from maegeri.posture.picture import posture_svg
    from maegeri.posture.predicting import load_request

    for path in out or ():
        if path.suffix.lower() not in _FORMATS:
            raise InputError(f"--out: {unknown('extension', path.suffix, _FORMATS)}")
        refuse_to_overwrite(path, request)
    asked = load_request(request)
    poser = asked.poser()
    if shared_memory is not None:
        from maegeri.posture.shared_memory.server import serve_postures

        logging.basicConfig(level=logging.INFO, format="%(message)s")
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with contextlib.suppress(KeyboardInterrupt):
            serve_postures(shared_memory, poser, asked)
        return

    answer = poser.find(asked)
    if as_json:
        print_json(answer.to_dict())
    else:
        print(_summary(answer))
    if not out and not as_json:
        out = [Path(f"{request.stem}.svg")]
    texts = {}
    for path in out or []:
        if path.suffix.lower() == ".json":
            texts[path] = json.dumps(answer.to_dict(), indent=1) + "\n"
        else:
            texts[path] = posture_svg(asked, answer, poser.flesh(), poser.eye())
    if texts:
        with writing_to(next(iter(texts))):
            save_together(texts)
        say(f"Wrote {' and '.join(map(str, texts))}")


def _summary(answer: "Posture") -> str:
    lines = ["Reached." if answer.reached else f"Not reached: {', '.join(answer.missed + answer.unmet)}."]
    lines += [f"  {e.name:24} {1000 * e.error:8.2f} mm from its target" for e in answer.effectors]
    lines += ["Measures:", *(f"  {name:24} {value:8.4f}" for name, value in answer.measures.items())]
    greatest = sorted(answer.torques.items(), key=lambda item: -abs(item[1]))[:6]
    lines += ["Greatest torques (N m):", *(f"  {name:24} {torque:8.1f}" for name, torque in greatest)]
    if answer.near_limits:
        lines.append(f"Near their limits: {', '.join(answer.near_limits)}")
    return "\n".join(lines)
