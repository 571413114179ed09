import pytest

from tests.support.takes import make
from voicebooth.facts import all_presets, example_voices, languages

EXAMPLES = [(preset, example) for preset in all_presets().values() for example in preset.examples]


@pytest.mark.parametrize(("preset", "example"), EXAMPLES, ids=lambda value: value.title)
async def test_every_example_speaks_with_no_warning(studio, preset, example):
    take = await make(studio, preset.id, example.text, **example.settings)
    assert take.duration_s > 2
    assert take.warnings == []


async def test_each_of_voxtrals_twenty_voices_speaks_its_languages_sample(studio, engines):
    voices = all_presets()["voxtral-tts"].voices
    for voice in voices:
        await make(studio, "voxtral-tts", languages()[voice.language].sample, voice=voice.name)
    assert len({request.body["voice"] for request in engines["voxtral-tts"].requests}) == 20


def test_example_clips_say_that_piper_made_them():
    assert all("made with Piper" in voice.name for voice in example_voices().values())
