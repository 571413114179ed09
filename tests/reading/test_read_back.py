"""Real Piper speaks what we spell, and Whisper must hear the values that were typed."""

import re
from contextlib import closing
from difflib import SequenceMatcher

import numpy as np
import pytest

from tests.support.readings import readings
from tests.support.values.en import values
from voicebooth.core.audio import Audio
from voicebooth.models import request_type
from voicebooth.reading.number_rules.english import spell
from voicebooth.runtime.piper import PiperEngine
from voicebooth.studio.checks.transcribe import Transcriber

pytestmark = pytest.mark.transcribe

# Piper's noise is new each time. A wrong value is wrong on every try, and a mishearing is not.
TRIES = 6
SENTENCES_IN_A_WINDOW = 8


def values_of(text):
    # Whisper writes "ten fifteen" as 10:15, 10.15, 10-15 or 1015, and a countdown as 321.
    text = re.sub(r"\b(\d\d?)\.(\d\d)(?=\.\d\d\b)", r"\1:\2", text)
    text = re.sub(r"\b(\d\d?)[-.]?(\d\d)(?=,? and \d+ sec)", r"\1:\2", text)
    return values(re.sub(r"\b3-?2-?1\b", "3, 2, 1", text), True)


async def hear(piper, whisper, texts):
    parts = []
    for text in texts:
        parts += [
            a
            async for a in piper.speak(request_type("piper")(text=spell(text)))
            if type(a) is Audio
        ]
        parts.append(Audio.silence(0.4, parts[0].rate_hz))
    samples = np.concatenate([part.samples for part in parts])
    return await whisper.transcribe(Audio(samples, parts[0].rate_hz), "en")


def misheard(texts, heard):
    """The texts whose values are not in their place in what was heard."""
    meant = [(value, text) for text in texts for value in values_of(text)]
    matcher = SequenceMatcher(None, [value for value, _ in meant], values_of(heard), False)
    doubtful = set()
    for change, start, end, _, _ in matcher.get_opcodes():
        if change != "equal":
            around = meant[start:end] or meant[max(start - 1, 0) : start + 1]
            doubtful |= {text for _, text in around}
    return [text for text in texts if text in doubtful]


@pytest.fixture
async def piper():
    engine = PiperEngine()
    yield engine
    await engine.close()


@pytest.fixture(scope="module")
def whisper():
    with closing(Transcriber("openai/whisper-base")) as transcriber:
        yield transcriber


async def test_whisper_hears_the_values_that_were_typed(piper, whisper, shared_data):
    texts = [text for _, text, _ in readings(shared_data, "en") if values_of(text)]
    assert len(texts) > 20
    for attempt in range(TRIES):
        size, missed = 1 if attempt else SENTENCES_IN_A_WINDOW, []
        for start in range(0, len(texts), size):
            window = texts[start : start + size]
            heard = await hear(piper, whisper, window)
            missed += misheard(window, heard)
            print(f"Try {attempt + 1}: {heard}")
        texts = missed
    assert texts == []


def test_a_wrong_value_is_laid_to_its_own_sentence():
    texts = ["Part III.", "It costs $12.50.", "Wait 10-20 minutes."]
    assert misheard(texts, "Part 3. It costs $12.50. Wait ten to 20 minutes.") == []
    assert misheard(texts, "Part 3. It costs $12.05. Wait 10 to 20 minutes.") == [texts[1]]
