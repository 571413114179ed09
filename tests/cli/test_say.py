import re
import socketserver
import subprocess
import sys
import threading

import av
import numpy as np
import pytest
import soundfile
from huggingface_hub import snapshot_download

from tests.support.app import COMMAND, ROOT, attached, environment, run_command
from tests.support.stand_in import Fault
from tests.support.texts import story
from tests.support.waiting import eventually, free_port
from voicebooth.core.people import OWNER
from voicebooth.core.settings import Settings
from voicebooth.facts import example_clip_path, example_voices
from voicebooth.studio.audio.decode import decode_recording
from voicebooth.studio.checks.transcribe import Transcriber
from voicebooth.studio.checks.words import word_error_rate
from voicebooth.studio.studio import open_studio

CLIP = example_clip_path(example_voices()["piper-john"])
PARAGRAPH = (
    "The village stood at the foot of a long green hill. Every morning the baker opened his shop "
    "before the sun was up, and the smell of fresh bread drifted down the street. Children stopped "
    "on their way to school to look through the window. In the evening, when the work was done, "
    "people sat outside and talked about the weather until it grew dark."
)


@pytest.fixture
def voicebooth(tmp_path):
    return lambda *arguments, **variables: run_command(
        tmp_path / "data", *arguments, cwd=tmp_path, **variables
    )


@pytest.fixture
def broken_hub():
    """A hub that drops every connection, and counts them."""
    with socketserver.TCPServer(("127.0.0.1", 0), lambda *_: hub.dropped.append(1)) as hub:
        hub.dropped, hub.url = [], f"http://127.0.0.1:{hub.server_address[1]}"
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        yield hub
        hub.shutdown()


def test_piper_speaks_a_file_into_tagged_audio_with_captions(voicebooth, tmp_path):
    (tmp_path / "notes.md").write_text("# Notes\r\n\r\nThis is **important**.", encoding="utf-16")
    done = voicebooth("say", "--file", "notes.md", "-o", "Out.MP3", "--captions", "out.srt")
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    with av.open(tmp_path / "Out.MP3") as file:
        assert re.search("(?i)synthetic.*Piper|Piper.*synthetic", str(file.metadata))
    assert abs(decode_recording(tmp_path / "Out.MP3", longest_s=10).samples).max() > 0.3
    assert "This is important." in (tmp_path / "out.srt").read_text()


def test_settings_and_a_reference_reach_the_engine(voicebooth, engines, tmp_path):
    settings = ["emo_vector=0.8,0,0,0,0,0,0,0", "lang=en", "Speed=1.25", "temperature=0.5"]
    done = voicebooth(
        *["say", "Good morning.", "-o", "out.wav", "--model", "IndexTTS-2.5", "--seed", "12"],
        *["--reference", CLIP, *attached(engines), *(f"--set={entry}" for entry in settings)],
    )
    assert done.returncode == 0, done.stderr
    [request] = engines["indextts-2.5"].requests
    extra = request.body["extra_params"]
    assert (request.body["seed"], request.body["speed"]) == (12, 1.25)
    assert (extra["emo_vector"][0], extra["lang"], extra["temperature"]) == (0.75, "en", 0.5)
    assert np.array_equal(soundfile.read(tmp_path / "out.wav", dtype="int16")[0], request.samples)


def test_a_voice_is_added_listed_used_and_removed(voicebooth, engines):
    assert voicebooth("voices", "add", "[b]Jo", CLIP).returncode == 1
    assert voicebooth("voices", "add", "Jo", CLIP, "--transcript", "[b]The words.").returncode == 0
    assert re.search(r"Jo .* \[b\]The words\.", voicebooth("voices", "list").stdout)
    say = ["say", "Hello there.", "-o", "a.flac", "--model=breeze-tts-2", "--voice=jo"]
    assert voicebooth(*say, *attached(engines)).returncode == 0
    assert engines["breeze-tts-2"].requests[0].body["ref_text"] == "[b]The words."
    assert voicebooth("voices", "remove", "JO").returncode == 0
    assert "no `voice` called 'jo'" in voicebooth(*say, *attached(engines)).stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["Hi.", "--set", "guidance_scale=2"], "does not use `guidance_scale`"),
        (["Hi.", "--set", "speed"], "KEY=VALUE"),
        (["Hi.", "--reference", CLIP], "does not use `ref_audio`"),
        (["Hi.", "--model=gepard", "--seed=-1"], "`seed`"),
        (["Hi.", "--model=gepard"], "no engine"),
        (["Hi.", "--model=gepard", f"--engine=gepard=http://127.0.0.1:{free_port()}"], "is down"),
        (["Hi.", "--model=indextts-2", "--reference=gone.wav"], "gone.wav: No such file"),
        (["--file", "gone.txt"], "gone.txt: No such file"),
        (["Hi.", "--captions", "nowhere/out.srt"], "Cannot write"),
        ([], "Give the text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failure_is_one_plain_message_and_no_file(voicebooth, tmp_path, arguments, words):
    done = voicebooth("say", "-o", "out.wav", *arguments)
    assert done.returncode == 1
    [message] = done.stderr.splitlines()
    assert words in message
    assert not list(tmp_path.glob("*out*"))


def test_a_failure_halfway_spares_the_old_file_and_says_how_to_go_on(voicebooth, engines, tmp_path):
    (tmp_path / "out.wav").write_text("an earlier take")
    engines["gepard"].next_faults.extend([None, Fault.DIE_MIDWAY])
    text = "One sentence is fine. [pause 1s] The other one is cut short by its engine."
    failed = voicebooth("say", text, "-o", "out.wav", "--model=gepard", *attached(engines))
    assert failed.returncode == 1
    assert (tmp_path / "out.wav").read_text() == "an earlier take"
    advice = failed.stderr.partition("To go on: voicebooth ")[2].split()
    assert voicebooth(*advice).returncode == 0
    assert soundfile.info(tmp_path / "out.wav").duration > 5


def test_a_doubtful_segment_is_retried_and_that_is_said(voicebooth, engines, tmp_path):
    engines["gepard"].next_faults.append(Fault.RUN_ON)
    done = voicebooth("say", "A short line.", "-o", "out.wav", "--model=gepard", *attached(engines))
    assert done.returncode == 0
    assert "Trying it again" in done.stderr
    _, retry = engines["gepard"].requests
    assert np.array_equal(soundfile.read(tmp_path / "out.wav", dtype="int16")[0], retry.samples)


def test_the_seed_that_is_told_gives_a_retried_take_at_the_first_try(voicebooth, engines, tmp_path):
    engine = engines["gepard"]
    engine.next_faults.append(Fault.RUN_ON)
    say = ["say", "A short line.", "--model=gepard", *attached(engines)]
    told = re.search(r"seed (\d+)\.\n$", voicebooth(*say, "-o", "a.wav", "--seed=7").stderr)[1]
    assert voicebooth(*say, "-o", "b.wav", f"--seed={told}").returncode == 0
    first, heard, repeated = (request.body["seed"] for request in engine.requests)
    assert first == 7 != heard == repeated


def test_a_whole_retry_is_preferred_to_one_that_was_cut_off(voicebooth, engines, tmp_path):
    engines["gepard"].next_faults.extend([Fault.RUN_ON, Fault.SILENT, Fault.RUN_ON])
    done = voicebooth("say", "A short line.", "-o", "out.wav", "--model=gepard", *attached(engines))
    assert "still doubtful" in done.stderr
    assert soundfile.info(tmp_path / "out.wav").frames == len(engines["gepard"].requests[1].samples)


def test_audio_that_is_always_cut_off_is_not_written_as_if_whole(voicebooth, engines, tmp_path):
    done = voicebooth(
        "say", "It will RUNON.", "-o", "out.wav", "--model=gepard", *attached(engines)
    )
    assert done.returncode == 1
    assert "cut off on every try" in done.stderr
    assert not (tmp_path / "out.wav").exists()


async def test_a_chapter_killed_halfway_resumes_without_remaking_what_was_finished(
    voicebooth, engines, tmp_path
):
    engine = engines["gepard"]
    (tmp_path / "book.txt").write_text(story(12_000))
    engine.next_faults.extend([None] * 20 + [Fault.STALL_NOW] * 8)
    say = [*COMMAND, "say", "--file=book.txt", "-o", "book.wav", "--model=gepard"]
    process = subprocess.Popen(
        [*say, *attached(engines)], env=environment(tmp_path / "data"), cwd=tmp_path
    )
    async with open_studio(Settings()) as studio:
        [listed] = await eventually(lambda: studio.takes.find(OWNER), timeout_s=120)
        await eventually(lambda: sum(p.is_made for p in studio.take(OWNER, listed.id).parts) == 20)
        process.kill()
        process.wait()
        take = studio.take(OWNER, listed.id)
    assert take.status == "interrupted"
    assert not (tmp_path / "book.wav").exists()
    assert re.search(f"{take.id} .* interrupted", voicebooth("takes", "list").stdout)
    engine.next_faults.clear()
    engine.requests.clear()
    done = voicebooth("takes", "resume", take.id, "-o", "book.wav", *attached(engines))
    assert done.returncode == 0, done.stderr
    missing = [take.seed + part.position for part in take.parts if not part.is_made]
    assert sorted(request.body["seed"] for request in engine.requests) == missing
    assert f"of {len(take.parts)}" in done.stderr
    assert soundfile.info(tmp_path / "book.wav").duration > 12_000 / 20


def test_commands_other_than_serve_do_not_pay_for_heavy_imports(tmp_path):
    heavy = "{'gradio', 'pandas', 'scipy', 'torch', 'fastapi'} & set(sys.modules)"
    script = f"import atexit, sys; atexit.register(lambda: print({heavy})); {COMMAND[-1]}"
    say = [sys.executable, "-c", script, "say", "Hi.", "-o", tmp_path / "out.wav"]
    done = subprocess.run(say, cwd=ROOT, capture_output=True, text=True, check=True)
    assert done.stdout == "set()\n"


@pytest.mark.transcribe
async def test_whisper_reads_back_a_paragraph(voicebooth, tmp_path):
    assert voicebooth("say", PARAGRAPH, "-o", "out.wav").returncode == 0
    transcriber = Transcriber("openai/whisper-base")
    heard = await transcriber.transcribe(decode_recording(tmp_path / "out.wav", longest_s=60))
    transcriber.close()
    print(f"Word errors: {word_error_rate(PARAGRAPH, heard):.1%}")
    assert word_error_rate(PARAGRAPH, heard) < 0.1


def test_a_piper_voice_in_the_cache_needs_no_hub(voicebooth, broken_hub):
    assert voicebooth("say", "Hello.", "-o", "a.wav").returncode == 0
    done = voicebooth("say", "Hello.", "-o", "b.wav", HF_ENDPOINT=broken_hub.url)
    assert (done.returncode, broken_hub.dropped) == (0, []), done.stderr


@pytest.mark.transcribe
def test_speech_is_written_even_if_whisper_cannot_be_had(voicebooth, engines, tmp_path):
    say = ["say", "One. [pause 1s] Two.", "-o", "out.wav", "--model=gepard", "--check"]
    done = voicebooth(*say, *attached(engines), whisper_model=tmp_path)
    assert done.returncode == 1
    assert "not all checked. Whisper could not be loaded" in done.stderr
    assert done.stderr.count("Whisper: ") == 1
    assert soundfile.info(tmp_path / "out.wav").duration > 1


@pytest.mark.transcribe
def test_check_shows_the_words_that_were_misread_with_no_hub(voicebooth, engines, broken_hub):
    snapshot_download("openai/whisper-tiny", allow_patterns=["*.json", "*.txt", "*.safetensors"])
    say = ["say", "The ferry leaves at dawn.", "-o", "out.wav", "--model=gepard", "--check"]
    # The stand-in hums, so Whisper cannot hear these words.
    done = voicebooth(
        *say, *attached(engines), whisper_model="openai/whisper-tiny", HF_ENDPOINT=broken_hub.url
    )
    assert re.search("still doubtful.*ferry", done.stderr), done.stderr
    assert (done.returncode, broken_hub.dropped) == (0, [])
