"""The `voicebooth` command. Each subcommand imports what it needs when it runs."""

import io
import sys

import typer

from voicebooth.cli import listening, pronunciations, takes, voices
from voicebooth.cli.backup import backup
from voicebooth.cli.batch import batch
from voicebooth.cli.doctor import doctor
from voicebooth.cli.evaluate import evaluate
from voicebooth.cli.preflight import preflight
from voicebooth.cli.preview import preview
from voicebooth.cli.say import say
from voicebooth.cli.serve import serve
from voicebooth.cli.space import move_to_local_disk
from voicebooth.core.errors import VoiceboothError, writing_to_disk


def build_command() -> typer.Typer:
    command = typer.Typer(
        help="Hear, clone, direct and compare open speech models.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    command.command()(serve)
    command.command()(say)
    command.command()(batch)
    command.command()(evaluate)
    command.command()(preview)
    command.command()(preflight)
    command.command()(doctor)
    command.command()(backup)
    command.add_typer(voices.app, name="voices")
    command.add_typer(pronunciations.app, name="pronunciations")
    command.add_typer(takes.app, name="takes")
    command.add_typer(listening.app, name="listening")
    return command


def main(arguments: list[str] | None = None) -> None:
    move_to_local_disk()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # People's words are printed, and a pipe on Windows would have an encoding that lacks most.
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        with writing_to_disk():
            build_command()(arguments, prog_name="voicebooth")
    except VoiceboothError as error:
        sys.exit(error.message)
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}." if error.filename else str(error))
