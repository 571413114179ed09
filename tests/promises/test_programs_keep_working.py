"""What the docs of a release show works in every later one.

The docs' examples are run where their subject is tested: docs/developing/testing.md lists them.
"""

import asyncio
import json

import pytest
from fastapi.routing import iter_route_contexts
from typer.testing import CliRunner

from tests.promises import offers
from tests.support.app import ROOT, App
from voicebooth.api.app import create_app
from voicebooth.cli.main import build_command
from voicebooth.core.settings import Settings
from voicebooth.studio.studio import open_studio

# It holds for the whole process, so it is no field of `Settings`. tests/extensions/ sets it.
EXTENSIONS = "VOICEBOOTH_EXTENSIONS"


def help_of(words):
    command = build_command()
    command.rich_markup_mode = None
    return CliRunner().invoke(command, [*words, "--help"]).output


async def routes(folder):
    settings = Settings(data_dir=folder / "data", engine_state_dir=folder, whisper_model="off")
    async with open_studio(settings) as studio:
        table = iter_route_contexts(create_app(studio).routes)
        return [
            offers.route(method, route.path)
            for route in table
            for method in getattr(route, "methods", None) or ()
        ]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with App(tmp_path_factory.mktemp("served")) as app:
        yield app


@pytest.fixture(scope="module")
def offered(served, tmp_path_factory):
    settings = [f"VOICEBOOTH_{name.upper()}" for name in Settings.model_fields]
    names = [*settings, EXTENSIONS, *asyncio.run(routes(tmp_path_factory.mktemp("routes")))]
    called = offers.commands(help_of) | offers.endpoints(served.http)
    return called | {name: offers.offer() for name in names}


def promised_by(release):
    return json.loads((release / "shown.json").read_text(encoding="utf-8"))


def test_every_command_flag_setting_route_and_endpoint_that_was_shown_is_offered(release, offered):
    assert list(offers.lost(promised_by(release), offered)) == []


def test_todays_docs_show_all_that_a_release_showed_and_only_what_is_offered(
    release, served, offered
):
    today = offers.shown(offers.user_docs(ROOT), help_of, served.http)
    assert list(offers.lost(promised_by(release), today)) == []
    assert list(offers.lost(today, offered)) == []


HELP = """Usage: voicebooth [OPTIONS] [TEXT]

Arguments:
  [TEXT]  What to say.

Options:
  -o, --output PATH  Where to write.
                     [required]
  --seed INTEGER     Repeats a take.
  --check            Has Whisper listen.
"""


@pytest.mark.parametrize(
    ("old", "new", "complaints"),
    [
        ("-o, ", "", ["no longer takes -o VALUE"]),
        ("--seed INTEGER", "--seed", ["no longer takes --seed VALUE"]),
        ("--check", "--check TEXT", ["no longer takes --check"]),
        ("Arguments:\n  [TEXT]  What to say.\n", "", ["no longer takes argument 1"]),
        ("What to say.", "What to say.  [required]", ["now needs argument 1"]),
        ("Repeats a take.", "[required]", ["now needs --seed"]),
        ("[required]", "", []),
        ("--check", "--check / --no-check", []),
        ("[TEXT]", "[WORDS]", []),
    ],
)
def test_only_a_change_that_breaks_a_caller_is_named(old, new, complaints):
    before, now = offers.commands(lambda _: HELP), offers.commands(lambda _: HELP.replace(old, new))
    assert list(offers.lost(before, now)) == [f"voicebooth {each}" for each in complaints]
