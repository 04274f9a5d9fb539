"""The commands and their options, from the typer application."""

from collections.abc import Iterator
from typing import Any

import typer
from typer.core import TyperArgument, TyperGroup

from maegeri_cli.app import app
from manual.markup import code, code_block, heading, paragraphs, prose, table

# Typer keeps the base classes of its commands and parameters private.
Command = Any
Parameter = Any

_PROGRAM = "maegeri"
_COLUMNS = ("Argument or option", "Default", "Description")


def all_commands() -> str:
    """A section for the program itself, and one for each command and subcommand."""
    return paragraphs(_sections(_PROGRAM, typer.main.get_command(app)))


def _sections(words: str, command: Command) -> Iterator[str]:
    parameters = [parameter for parameter in command.params if not parameter.hidden]
    yield heading(2, code(words), words.replace(" ", "-"))
    yield prose(command.help or "")
    yield code_block(_usage(words, command), "sh")
    yield table(_COLUMNS, [_row(parameter) for parameter in parameters])
    if isinstance(command, TyperGroup):
        for name, subcommand in command.commands.items():
            yield from _sections(f"{words} {name}", subcommand)


def _usage(words: str, command: Command) -> str:
    """The command with its arguments and its required options."""
    pieces = [words]
    has_further_options = False
    for parameter in command.params:
        if parameter.required:
            pieces.append(_written(parameter))
        elif isinstance(parameter, TyperArgument):
            pieces.append(f"[{_written(parameter)}]")
        else:
            has_further_options = True
    if has_further_options:
        pieces.append("[OPTIONS]")
    if isinstance(command, TyperGroup):
        pieces.append("[COMMAND]" if command.invoke_without_command else "COMMAND")
    return " ".join(pieces)


def _row(parameter: Parameter) -> list[str]:
    description = prose(parameter.help or "")
    if parameter.multiple:
        description += " It may be repeated."
    return [code(_written(parameter)), _default(parameter), description]


def _written(parameter: Parameter) -> str:
    """A parameter as it stands on a command line, such as `MODEL`, `--json` or `--drop NAME`."""
    placeholder = str(parameter.metavar or parameter.name.upper())
    if isinstance(parameter, TyperArgument):
        return placeholder
    flags = ", ".join([*parameter.opts, *parameter.secondary_opts])
    return flags if parameter.is_flag else f"{flags} {placeholder}"


def _default(parameter: Parameter) -> str:
    if parameter.required:
        return "required"
    if parameter.default is None or parameter.default is False:
        return ""
    return code(parameter.default)
