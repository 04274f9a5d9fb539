"""The table of commands."""

from typing import Annotated

import typer

from maegeri.version import engine
from maegeri_cli import (
    comparing,
    converting,
    inspecting,
    keeping,
    keys,
    measuring,
    posing,
    running,
    serving,
    simulating,
)
from maegeri_cli.output import telling_of_compiling

app = typer.Typer(
    help="Finds optimal human movements.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (running.run, running.jobs, running.resume, keeping.files, keeping.delete, keeping.share):
    app.command()(command)
for computation in (
    comparing.compare,
    simulating.simulate,
    simulating.replay,
    inspecting.analyze,
    posing.posture,
):
    app.command()(telling_of_compiling()(computation))
for recording in (measuring.ik, measuring.scale, measuring.dynamics, converting.convert):
    app.command(rich_help_panel="Measured movement")(telling_of_compiling()(recording))
app.add_typer(inspecting.models, name="models")
for service in (serving.serve, serving.worker, serving.coordinator, serving.migrate, serving.status):
    app.command(rich_help_panel="Service")(service)
app.add_typer(keys.app, name="keys", rich_help_panel="Service")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"maegeri {engine()}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Options that come before the command."""
