"""The steps of docs/guides/first-cloned-voice.md, with the light stand-in as the engine."""

import re
import shlex

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from tests.api.asking import decoded
from tests.support.app import ROOT, App, run_command
from tests.support.browser import Booth
from tests.support.takes import sent_clip
from voicebooth.facts import example_clip_path, example_voices

GUIDE = (ROOT / "docs" / "guides" / "first-cloned-voice.md").read_text(encoding="utf-8")
SILENCE_S = 2


def named(label):
    """A label on the page, which the guide must give in the same words."""
    assert f"**{label}**" in GUIDE
    return label


def commands_in(block):
    lines = [shlex.split(line) for line in block.splitlines()]
    assert {program for program, *_ in lines} == {"voicebooth"}
    return [arguments for _, *arguments in lines]


def record_memo(path):
    """A bundled voice with silence around it. Returns the length of the speech."""
    speech, rate_hz = soundfile.read(example_clip_path(example_voices()["piper-john"]))
    soundfile.write(path, np.pad(speech, SILENCE_S * rate_hz), rate_hz, format="WAV")
    return len(speech) / rate_hz


def clone_on_the_page(booth, memo):
    """Steps 2 to 4. Returns the clip that the page played, and the take that it downloaded."""
    booth.tab(named("IndexTTS"))
    expect(booth.panel.get_by_label(named("Voice to clone"), exact=True)).to_be_visible()
    with booth.page.expect_file_chooser() as choosing:
        booth.button(named("Upload")).click()
    choosing.value.set_files(memo)
    expect(booth.button(named("Choose another stretch"))).to_be_visible()
    expect(booth.button(named("Record"))).to_be_visible()
    with booth.page.expect_response("**/audio?model=*") as heard:
        booth.button(named("Hear what the model will hear")).click()

    booth.box(named("Text")).fill("This is my own voice.")
    for label in ("Speak", "Another take"):
        booth.speak(button=named(label))
        booth.wait_for_sound()
        booth.wait_until_made()
    take = booth.download(named("MP3")).path().read_bytes()

    booth.button(named("Save as a voice")).click()
    booth.box("Name for this voice").fill("Ann")
    booth.button(named("Save")).click()
    expect(booth.panel).to_contain_text("is now on every tab that clones")
    booth.tab(named("Library"))
    expect(booth.panel.get_by_role("list", name="Voices")).to_contain_text("Ann")
    return booth.page.request.get(heard.value.url).body(), take


def test_the_guide_leads_from_a_recording_to_speech_in_that_voice(browser, engines, tmp_path):
    engine = engines["indextts-2"]
    guide = GUIDE.replace("http://gpu-box:8091", engine.url)
    [serve], *blocks = map(commands_in, re.findall(r"(?s)```sh\n(.*?)```", guide))
    speech_s = record_memo(tmp_path / "memo.m4a")
    assert serve[0] == "serve"

    with App(tmp_path, *serve[1:]) as app:
        with Booth(browser, app.url) as booth:
            preview, take = clone_on_the_page(booth, tmp_path / "memo.m4a")
        for arguments in (arguments for block in blocks for arguments in block):
            done = run_command(app.data_dir, *arguments, cwd=tmp_path)
            assert done.returncode == 0, (arguments, done.stderr)

    first, another, ann, bea = engine.requests
    assert first.body["seed"] != another.body["seed"]
    assert "emo_vector" in bea.body["extra_params"]
    files = take, (tmp_path / "ann.wav").read_bytes(), (tmp_path / "bea.mp3").read_bytes()
    for request, file in zip((another, ann, bea), files, strict=True):
        samples, rate_hz = sent_clip(request.body["ref_audio"])
        assert samples.tobytes() == preview[44:]
        assert len(samples) / rate_hz == pytest.approx(speech_s, abs=0.5)
        assert decoded(file)[0] == pytest.approx(len(request.samples) / 22_050, abs=0.3)
