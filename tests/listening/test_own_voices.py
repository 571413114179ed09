"""A listening test from a list that gives each line its own voice."""

import base64
import io
import zipfile

import pytest
import soundfile

from voicebooth.facts import example_clip_path, example_voices

VOICES = {"a": example_voices()["piper-lj"], "b": example_voices()["piper-john"]}


async def uploaded(booth, voices):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        lines = (
            f"{n}|{v.transcript}|p/{n}.flac|Hello there, my friend." for n, v in VOICES.items()
        )
        archive.writestr("set/meta.lst", "\n".join(lines))
        for name in voices:
            archive.write(example_clip_path(VOICES[name]), f"set/p/{name}.flac")
    reply = await booth.owner.post("lists", params={"name": "set.zip"}, content=buffer.getvalue())
    return reply.raise_for_status().json()["kept"]["name"]


async def test_each_line_is_cloned_from_its_prompt_which_listeners_then_hear(start, engines):
    engine = engines["breeze-tts-2"]
    booth = await start(engine)
    systems = [{"name": "B", "model": "breeze-tts-2", "seed": [1, 2]}]
    plan = {"question": "likeness", "systems": systems}

    lacking = await booth.owner.post("tests", json=plan | {"list": await uploaded(booth, "a")})
    assert "no file set/p/b.flac" in lacking.json()["error"]["message"]
    test = await booth.draft(**plan, list=await uploaded(booth, "ab"))

    # The prompts say other words than the lines, and that is no fault.
    assert (test["systems"], test["flagged"]) == (["B (seed 1)", "B (seed 2)"], [])
    sent = {
        (request.body["seed"], request.body["ref_text"]): request.body["ref_audio"]
        for request in engine.requests
    }
    assert sent.keys() == {(seed, voice.transcript) for seed in (1, 2) for voice in VOICES.values()}
    await booth.do(test, "open")
    stored = booth.store.get(test["id"])
    for name, voice in VOICES.items():
        prompt_s = soundfile.info(example_clip_path(voice)).duration
        cloned = io.BytesIO(base64.b64decode(sent[1, voice.transcript].partition(",")[2]))
        heard = booth.store.frozen_clip(stored, name, "reference")
        assert soundfile.info(cloned).duration == pytest.approx(prompt_s, abs=0.3)
        assert soundfile.info(heard).duration == pytest.approx(prompt_s, abs=0.001)
