"""What stops the start: a tab, a handler or a Gradio that cannot be served."""

import json
import re
import sys
import textwrap

import gradio as gr
import pytest

from tests.support.app import ROOT
from voicebooth.api.app import create_app
from voicebooth.core.errors import VoiceboothError
from voicebooth.core.extensions import BadExtension, modules_in
from voicebooth.core.people import OWNER, Person
from voicebooth.page import gradio_internals
from voicebooth.page.discovery import build_tabs
from voicebooth.page.gradio_internals import TEMPLATE, UnknownGradio, claim_handlers
from voicebooth.page.handlers import asker
from voicebooth.page.mount import mount_page
from voicebooth.page.sessions import Sessions


def plain(text):
    return text


def drip(text):
    yield text


def slow(text, progress=gr.Progress()):  # noqa: B008
    return text


def signed(profile: gr.OAuthProfile | None):
    return profile


def typed(text: str) -> str:
    return text


UNSERVED = {
    r"`plain` \(.*test_start.py, line \d+\).*`gr.Audio` carries files": (
        lambda on, box: on(plain, gr.Audio(), box)
    ),
    "`plain`.*`gr.File` carries files": lambda on, box: on(plain, box, gr.File()),
    "`click` event.*`gr.Image` carries files": lambda on, _: on(None, gr.Image(), js="() => {}"),
    "`drip`.*generator": lambda on, box: on(drip, box, box),
    "`slow`.*gr.Progress": lambda on, box: on(slow, box, box),
    "`plain`.*batch": lambda on, box: on(plain, box, box, batch=True),
    "`plain`.*validator": lambda on, box: on(plain, box, box, validator=plain),
    "`click` event.*cancels": lambda on, box: on(None, cancels=on(plain, box, box)),
    "`plain`.*gr.render": lambda _, box: gr.render(inputs=box)(plain),
    "`typed`.*gr.api": lambda *_: gr.api(typed),
    "`signed`.*asker": lambda on, box: on(signed, None, box),
    "`asker`.*unload": lambda *_: gradio_internals.page_being_built().unload(asker),
    "gr.State.*time_to_live": lambda *_: gr.State(0, time_to_live=5),
    "gr.FileExplorer.*closed": lambda *_: gr.FileExplorer(),
    "gr.HTML.*closed": lambda *_: gr.HTML(server_functions=[plain]),
}


@pytest.mark.parametrize("message", UNSERVED)
def test_a_handler_that_cannot_be_served_is_named_with_the_reason(message):
    with gr.Blocks(analytics_enabled=False) as page:
        UNSERVED[message](gr.Button().click, gr.Textbox())
    with pytest.raises(BadExtension, match=message):
        claim_handlers(page)


@pytest.fixture
def add_tab(tmp_path, monkeypatch):
    """Write `ui/tabs/added.py` in an extension, with these lines as the body of `build`."""
    folder = tmp_path / "mine" / "ui" / "tabs"
    folder.mkdir(parents=True)
    monkeypatch.setenv("VOICEBOOTH_EXTENSIONS", str(tmp_path / "mine"))
    head = "import gradio as gr\nfrom voicebooth.extend import model_tab\ndef build(studio):\n"
    yield lambda body: (folder / "added.py").write_text(head + textwrap.indent(body, " "))
    sys.modules.pop("voicebooth_ui_tabs.added", None)


def model_tab(label, control="pass"):
    return f"with model_tab({label!r}, ['gepard'], studio.pool) as form: {control}\nreturn form"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (model_tab("Again"), "again and gepard are both for gepard"),
        (model_tab("Hot", "form.constant('heat', 1)"), "added.py sends the setting `heat`"),
        ("gr.Textbox()", "added.py must put all it makes in a `gr.Tab`"),
        ("return gr.Tab('A')", "added.py must return its `Form`"),
        ("with gr.Tab('A'): gr.Button().click(len, gr.Audio())", "`len` cannot be served"),
        ("with gr.Tab('A'): gr.Image(lambda: None)", "`gr.Image` carries files"),
    ],
)
async def test_a_tab_that_does_not_fit_stops_the_start(studio, add_tab, body, message):
    add_tab(body)
    with pytest.raises(BadExtension, match=message):
        mount_page(create_app(studio), studio)


async def test_every_preset_needs_a_tab_and_a_new_one_goes_before_piper(
    studio, add_tab, monkeypatch
):
    def labels():
        with gr.Blocks(analytics_enabled=False):
            build_tabs(tabs := gr.Tabs(), studio)
        return [tab.label for tab in tabs.children]

    [gepard] = (tab for tab in modules_in("ui/tabs") if tab.__name__.endswith(".gepard"))
    monkeypatch.setattr(gepard, "build", lambda: gr.Tab("Empty") and None)
    with pytest.raises(BadExtension, match="The preset gepard has no tab"):
        labels()
    add_tab(model_tab("New model"))
    assert labels()[:6] == ["Breeze", "IndexTTS", "Voxtral", "Empty", "New model", "Piper"]


@pytest.mark.parametrize("part", ["data-gradio-mode", "/manifest.json", 'root || "/"'])
async def test_a_replacement_that_misses_stops_the_start(studio, tmp_path, monkeypatch, part):
    changed = tmp_path / "index.html"
    changed.write_bytes(TEMPLATE.read_bytes().replace(part.encode(), b"other"))
    monkeypatch.setattr(gradio_internals, "TEMPLATE", changed)
    with pytest.raises(UnknownGradio, match=f"{re.escape(part)}.* 0 times"):
        mount_page(create_app(studio), studio)


async def test_a_stopwatch_that_is_written_otherwise_stops_the_start(studio, tmp_path, monkeypatch):
    [script] = TEMPLATE.parent.glob("assets/statustracker-*.js")
    (tmp_path / "assets").mkdir()
    (tmp_path / "assets" / script.name).write_bytes(script.read_bytes().replace(b"1e3", b"1000"))
    (tmp_path / "index.html").write_bytes(TEMPLATE.read_bytes())
    monkeypatch.setattr(gradio_internals, "TEMPLATE", tmp_path / "index.html")
    with pytest.raises(UnknownGradio, match="stopwatch"):
        mount_page(create_app(studio), studio)


def test_nobody_is_asking_outside_a_handler():
    with pytest.raises(VoiceboothError, match="inside a handler"):
        asker()


def test_an_address_that_fills_the_sessions_loses_only_its_own():
    sessions = Sessions(gr.Blocks(analytics_enabled=False), idle_s=60, most=5)
    others = {person: sessions.of(person, "page") for person in (OWNER, Person("ada", "a"))}
    first, *_ = [sessions.of(Person(f"key {number}", "b"), "page") for number in range(10)]
    assert all(sessions.of(person, "page") is theirs for person, theirs in others.items())
    assert sessions.of(Person("key 0", "b"), "page") is not first


def test_an_idle_session_is_forgotten():
    sessions = Sessions(gr.Blocks(analytics_enabled=False), idle_s=-1)
    assert sessions.of(OWNER, "page") is not sessions.of(OWNER, "page")


def test_biome_and_tsc_leave_out_the_same_scripts():
    listed = json.loads((ROOT / "biome.json").read_text())["files"]["includes"]
    unchecked = json.loads(re.sub(r"//.*", "", (ROOT / "tsconfig.unchecked.json").read_text()))
    assert [name[1:] for name in listed if name.startswith("!")] == unchecked["files"]
