"""Prints docs/commands.md, the list of commands, from their help texts."""

import inspect
from collections.abc import Iterator

import typer
from typer.core import TyperCommand, TyperGroup

from stancehouse.cli.main import app

_INTRODUCTION = """\
# Commands

This page lists every command with its arguments and options. `make docs` writes it from the
commands' own help, which `stancehouse COMMAND --help` prints. If you are new, start with the
[tutorial](tutorial.md).

A command works on one [workspace](warehouse.md#the-workspace). Every command takes `--workspace`,
or `-w`, before or after its name. The default is `$STANCEHOUSE_WORKSPACE`, or else
`./stancehouse-data`. Only `demo` has another default, `./stancehouse-demo`.
`stancehouse --version` prints the version.

Results go to standard output. Progress, warnings and errors go to standard error. A command exits
with 0 if it did its work, with 1 after an error, and with 2 if it was called wrongly.

In a usage line, `{braces}` mark a required argument, `[brackets]` an optional one, and `...` one
that may be repeated.
"""
# Every command has it, so the introduction describes it once.
_COMMON_PARAMETER = "workspace"


def _commands(context: typer.Context) -> Iterator[typer.Context]:
    """The context of each command that can be run under this one, in the order of `--help`."""
    group = context.command
    if not isinstance(group, TyperGroup):
        return
    for name, command in group.commands.items():
        inner = typer.Context(command, parent=context, info_name=name)
        if command.hidden:
            continue
        if isinstance(command, TyperCommand) or inner.command.callback:
            yield inner
        yield from _commands(inner)


def _name(context: typer.Context) -> str:
    """A command's words after `stancehouse`, such as `archive add`."""
    return context.command_path.partition(" ")[2]


def _description(context: typer.Context) -> str:
    return inspect.cleandoc(context.command.help or "")


def _row(*cells: str) -> str:
    one_line = (" ".join(cell.split()).replace("|", r"\|") for cell in cells)
    return f"| {' | '.join(one_line)} |"


def _contents_row(context: typer.Context) -> str:
    name = _name(context)
    summary = _description(context).partition("\n\n")[0]
    return _row(f"[`{name}`](#{name.replace(' ', '-')})", summary)


def _parameter_rows(context: typer.Context) -> Iterator[str]:
    for parameter in context.command.params:
        record = parameter.get_help_record(context)
        if record and parameter.name != _COMMON_PARAMETER:
            spelling, meaning = record
            yield _row(f"`{spelling}`", meaning)


def _section(context: typer.Context) -> list[str]:
    usage = " ".join([context.command_path, *context.command.collect_usage_pieces(context)])
    lines = [f"## `{_name(context)}`", "", _description(context), "", "```text", usage, "```", ""]
    rows = list(_parameter_rows(context))
    if rows:
        lines += [_row("argument or option", "meaning"), "|---|---|", *rows, ""]
    return lines


def reference() -> str:
    """The whole page, in Markdown."""
    root = typer.Context(typer.main.get_command(app), info_name="stancehouse")
    commands = list(_commands(root))
    lines = [_INTRODUCTION, _row("command", "what it does"), "|---|---|"]
    lines += [*map(_contents_row, commands), ""]
    for command in commands:
        lines += _section(command)
    return "\n".join(lines)


if __name__ == "__main__":
    print(reference(), end="")
