"""The makers' own detector, on every way by which sound leaves a server."""

import base64
import io
import json
import zipfile
from pathlib import Path

import pytest
from gradio_client import Client, handle_file

from tests.api.asking import VOICE_FILE, inline, speak, visitor_key
from tests.support.app import App, attached, events_of, run_command
from tests.support.browser import Booth
from tests.support.makers_detector import makers_confidence
from tests.support.marking import audio_of, say_speech, speech, with_mark
from voicebooth.core.audio import Audio
from voicebooth.core.errors import InvalidInput
from voicebooth.studio.audio.encode import FORMATS, PCM_RATE_HZ
from voicebooth.studio.watermark.detector import detect, detect_in_file

pytestmark = pytest.mark.transcribe

TEXT = "The ferry leaves at dawn, and the harbour is already awake."
CLONE = {"model": "breeze-tts-2", "voice": "piper-john"}
KEY = "the-owners-key"
FOUND, NOT_FOUND = 0.9, 0.1


@pytest.fixture(autouse=True)
def _speech(engines):
    say_speech(engines)


def confidence(content, audio_format=None):
    is_raw = audio_format == "pcm"
    return makers_confidence(
        Audio.from_pcm16(content, PCM_RATE_HZ) if is_raw else audio_of(content)
    )


@pytest.mark.parametrize("audio_format", FORMATS)
def test_it_is_in_every_format_of_the_api_for_a_script_with_no_key(public, audio_format):
    upload = {"ref_audio": inline(VOICE_FILE.read_bytes()), "ref_text": "Words.", "consent": True}
    asked = {"model": "breeze-tts-2", "response_format": audio_format, **upload}
    for delivery in (None, "audio"):
        reply = speak(public.http, TEXT, **asked, stream_format=delivery).raise_for_status()
        assert confidence(reply.content, audio_format) > FOUND
    events = events_of(speak(public.http, TEXT, **asked, stream_format="sse"))
    streamed = b"".join(base64.b64decode(event.get("audio", "")) for event in events)
    assert confidence(streamed, audio_format) > FOUND
    assert confidence(speak(public.owner, TEXT, **asked).content, audio_format) < NOT_FOUND


def test_it_is_in_every_export_and_in_a_comparison(public):
    visitor = public.client(visitor_key())
    take = speak(visitor, TEXT, **CLONE).headers["x-voicebooth-take"]

    def exported(kind):
        link = visitor.post(f"/api/takes/{take}/export", json={"format": kind}).json()["url"]
        return visitor.get(link).content

    with zipfile.ZipFile(io.BytesIO(exported("zip"))) as archive:
        stems = [archive.read(name) for name in archive.namelist() if name.endswith(".wav")]
    assert len(stems) == 2
    for content in (*map(exported, ("wav", "flac", "mp3", "opus")), *stems):
        assert confidence(content) > FOUND
    (compared,) = visitor.post("/api/compare/clips", json={"takes": [take]}).json()
    assert confidence(base64.b64decode(compared["pcm"]), "pcm") > FOUND


def test_it_is_in_the_file_of_gradio_client(public, tmp_path):
    client = Client(public.url, verbose=False, download_files=tmp_path)
    path = client.predict(
        TEXT, ref_audio=handle_file(VOICE_FILE), consent=True, api_name="/indextts"
    )
    assert confidence(Path(path).read_bytes()) > FOUND


@pytest.mark.parametrize("tab", ["Breeze", "IndexTTS"])
def test_it_is_in_what_the_page_played(public, browser, tab):
    with Booth(browser, public.url) as booth:
        booth.tab(tab).speak(TEXT)
        booth.wait_until_played()
        rate_hz = booth.page.evaluate("tapped[0].rate")
        assert makers_confidence(Audio.from_pcm16(booth.played().tobytes(), rate_hz)) > FOUND


def test_with_all_it_is_in_a_batch_but_in_no_clip_for_scores_or_listeners(engines, tmp_path):
    system = {"name": "B", "model": "breeze-tts-2", "settings": {"voice": "piper-john"}}
    plan = {"title": "Ferries", "sentences": {"s1": TEXT}, "systems": [system | {"seed": [1, 2]}]}
    (tmp_path / "plan.yaml").write_text(json.dumps(plan))
    (tmp_path / "lines.csv").write_text(f'id,text\ns1,"{TEXT}"')
    engine = f"breeze-tts-2={engines['breeze-tts-2'].url}"
    cloning = ["--model=breeze-tts-2", "--voice=piper-john"]
    here = {"engine": engine, "watermark": "all"}

    def run(*arguments, status=0, **settings):
        done = run_command(tmp_path / "laptop", *arguments, cwd=tmp_path, **settings)
        assert done.returncode == status, done.stderr
        return done

    def found(folder):
        return [confidence(path.read_bytes()) for path in (tmp_path / folder).rglob("*.wav")]

    with App(tmp_path, "--public", *attached(engines), api_key=KEY, watermark="all") as app:
        owner, visitor = {"server": app.url, "server_key": KEY}, {"server": app.url}
        for name, settings in {"here": here, "owner": owner, "visitor": visitor}.items():
            run("batch", "lines.csv", "-o", name, *cloning, **settings)
            assert min(found(name)) > FOUND
        for name, settings in {"scored-here": here, "scored-there": owner}.items():
            run("evaluate", "plan.yaml", "-o", name, **settings)
            assert max(found(name)) < NOT_FOUND
        refused = run("evaluate", "plan.yaml", "-o", "refused", status=1, **visitor)
        assert "clips for scores must have none" in refused.stderr
    run("listening", "create", "plan.yaml", **here)
    assert max(found("laptop/listening")) < NOT_FOUND


def test_our_detector_agrees_with_theirs():
    plain = speech()
    added = with_mark(plain).samples - plain.samples
    for share in (0, 0.3, 0.4, 0.5, 1):
        audio = Audio((plain.samples + share * added)[: 4 * plain.rate_hz], plain.rate_hz)
        assert detect(audio).confidence == pytest.approx(makers_confidence(audio), abs=0.05)


def test_neither_finds_it_in_a_real_recording(shared_data):
    refused = set()
    for path in (shared_data / "speech").rglob("*.*"):
        try:
            assert not detect_in_file(path, 60).marked, path
        except InvalidInput:
            refused.add(path.name)
        else:
            assert confidence(path.read_bytes()) < 0.5, path
    assert refused == {"too-short.wav", "silent.flac", "not-audio.wav"}
