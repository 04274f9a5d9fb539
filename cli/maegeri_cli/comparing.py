"""The command that sets results side by side."""

from pathlib import Path
from typing import Annotated

import typer

from maegeri_cli.options import Server
from maegeri_cli.output import Json, print_json, refuse_to_overwrite, writing_to


def compare(
    results: Annotated[
        list[str], typer.Argument(metavar="RESULT...", help="Ids or folders of searches, studies or fits.")
    ],
    out: Annotated[Path, typer.Option(help="Folder for the table and the report.")] = Path(
        "results/comparison"
    ),
    server: Server = None,
    as_json: Json = False,
) -> None:
    """Plot results against what differs between them, and overlay their curves."""
    import maegeri
    from maegeri.names.files import FileSources
    from maegeri.study.result import rows_in_words

    refuse_to_overwrite(out, *(path.parent if path.is_file() else path for path in map(Path, results)))
    if server:
        with maegeri.Client(server) as client:
            compared = maegeri.compare([client.result(FileSources(Path()).job_id(name)) for name in results])
    else:
        compared = maegeri.compare(results)
    with writing_to(out):
        compared.save(out)
    if as_json:
        print_json(compared.to_dict())
    else:
        print(*rows_in_words(compared, out), sep="\n")
