"""What a kept score rests on, and how much of a clip is scored."""

import shutil
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import try_to_load_from_cache

from tests.studio.sounds import RATE_HZ, example, joined
from voicebooth.core.audio import Audio
from voicebooth.listening.scores import worker
from voicebooth.listening.scores.scorer import Scorers, open_scorer
from voicebooth.listening.scores.worker import Question
from voicebooth.studio.checks.words import word_error_rate

pytestmark = [pytest.mark.transcribe, pytest.mark.timeout(900)]

WHISPER = "openai/whisper-tiny"
FRENCH = "Je ne sais pas où il est allé ce matin, mais il reviendra sûrement avant la nuit."
ENGLISH = "The bus was late again this morning, so we walked through the rain to the market."


def snapshot(name):
    return Path(try_to_load_from_cache(name, "config.json")).parent


async def heard(folder, model, clip, text, context=""):
    questions = [Question("heard", model, text, context=context)]
    async with open_scorer(folder, Scorers(("wer",), model, "")) as scorer:
        await scorer.load(questions)
        return (await scorer.ask(clip.wav(), questions))["heard"]


@pytest.mark.parametrize("kind", ["folder", "hub"])
async def test_another_model_under_the_same_name_scores_again(tmp_path, monkeypatch, kind):
    model, place = (str(tmp_path / "own"), tmp_path / "own")
    source, repository = snapshot(WHISPER), tmp_path / "hub" / "models--our--whisper"
    if kind == "hub":
        model, place = "our/whisper", repository / "snapshots" / ("a" * 40)
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
        (repository / "refs").mkdir(parents=True)
        (repository / "refs" / "main").write_text(place.name)
    shutil.copytree(source, place)
    clip, text = example()
    first = await heard(tmp_path, model, clip, text)
    kept = (tmp_path / "scores.jsonl").read_bytes()
    assert await heard(tmp_path, model, clip, text) == first
    assert (tmp_path / "scores.jsonl").read_bytes() == kept

    if kind == "hub":
        place = place.rename(place.with_name("b" * 40))
        (repository / "refs" / "main").write_text(place.name)
    config = place / "generation_config.json"
    # This one can say nothing that is in its first 20,000 tokens.
    gagged = f'"suppress_tokens": {[*range(20_000)]}, "unused": ['
    config.write_text(config.read_text().replace('"suppress_tokens": [', gagged))
    assert await heard(tmp_path, model, clip, text) != first


async def test_a_line_is_heard_again_when_its_list_gives_it_another_language(tmp_path):
    clip, text = example()
    for context, is_english in ((ENGLISH, True), (FRENCH, False)):
        words = await heard(tmp_path, WHISPER, clip, "Table important", context)
        assert (word_error_rate(text, words) < 0.3) == is_english


@pytest.fixture
def answer():
    """In another process, since other tests hold that this one never imports torch."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        yield lambda *given: pool.submit(worker.answer, *given).result()


def test_a_clip_is_scored_past_its_first_minute(answer):
    (john, first), (lj, last) = example(), example("piper-lj")
    text = f"{first} {last}"
    words, checks = answer(
        joined(john, 62 - john.duration_s, lj).wav(),
        [Question("heard", WHISPER, text), Question("checks", text=text)],
    )
    assert word_error_rate(text, words) < 0.2
    assert checks["duration_s"] > 62

    minute = Audio(np.resize(john.samples, 60 * RATE_HZ), RATE_HZ)
    noise = np.random.default_rng(0).normal(0, 0.1, 30 * RATE_HZ).astype(np.float32)
    spoilt = joined(minute, Audio(noise + np.resize(lj.samples, len(noise)), RATE_HZ))
    questions = [Question("quality"), Question("likeness", reference=john.wav())]
    good, bad = (answer(clip.wav(), questions) for clip in (minute, spoilt))
    assert bad[0] < good[0] - 0.3
    assert bad[1] < good[1] - 0.02
