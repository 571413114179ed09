"""The `voicebooth` command. Each subcommand is a module, and only the one asked for is loaded."""

import io
import sys
from collections.abc import Iterable
from importlib import import_module

import typer

from voicebooth.cli.space import move_to_local_disk
from voicebooth.core.errors import VoiceboothError, writing_to_disk

_COMMANDS = (
    *("serve", "say", "batch", "evaluate", "preview", "preflight", "doctor", "backup"),
    *("voices", "pronunciations", "takes", "checkpoints", "showcase", "listening", "detect"),
)


def build_command(names: Iterable[str] = _COMMANDS) -> typer.Typer:
    command = typer.Typer(
        help="Hear, clone, direct and compare open speech models.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    # Without a callback, a lone subcommand would become the command itself.
    command.callback()(lambda: None)
    for name in names:
        module = import_module(f"voicebooth.cli.{name}")
        if hasattr(module, "app"):
            command.add_typer(module.app, name=name)
        else:
            command.command()(getattr(module, name))
    return command


def main(arguments: list[str] | None = None) -> None:
    move_to_local_disk()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # People's words are printed, and a pipe on Windows would have an encoding that lacks most.
        sys.stdout.reconfigure(encoding="utf-8")
    asked = {*(sys.argv[1:] if arguments is None else arguments)[:1]}.intersection(_COMMANDS)
    try:
        with writing_to_disk():
            build_command(asked or _COMMANDS)(arguments, prog_name="voicebooth")
    except VoiceboothError as error:
        sys.exit(error.message)
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}." if error.filename else str(error))
