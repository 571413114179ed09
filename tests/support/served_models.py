"""How each model delivers audio through vLLM-Omni, for both test engines.

These facts are kept apart from `presets/` on purpose: a wrong preset must fail a test.
The engine's environment imports this module too, so it needs only numpy.
"""

import itertools
import math
import os
import unicodedata
import zlib
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

CHARACTERS_PER_SECOND = 15
# A Chinese or Japanese character takes about as long to say as three letters.
WIDE_CHARACTER_WEIGHT = 3
SHORTEST_SPEECH_S = 0.5
FAILURE_MESSAGE = "stand-in stage failed"

VOXTRAL_VOICES = (
    *("casual_female", "casual_male", "cheerful_female", "neutral_female", "neutral_male"),
    *(
        f"{language}_{sex}"
        for language in ("fr", "es", "de", "it", "pt", "nl", "hi")
        for sex in ("female", "male")
    ),
    "ar_male",
)


class Fault(StrEnum):
    """Put one of these words in the text. "Midway" is after the first chunk, if there are two."""

    REFUSE = "REFUSE"  # status 400
    FAIL_NOW = "FAILNOW"  # an error event, before any audio
    FAIL_MIDWAY = "FAILMID"  # an error event, midway
    DIE_MIDWAY = "DIEMID"  # the connection drops, midway
    END_MIDWAY = "ENDMID"  # the response ends in good order, midway, with no closing event
    STALL_NOW = "STALLNOW"  # no audio, ever
    STALL_MIDWAY = "STALLMID"  # no more audio, midway
    RUN_ON = "RUNON"  # speaks until the cap
    SILENT = "SILENT"  # zeros of the usual length

    @classmethod
    def named_in(cls, text):
        return next((fault for fault in cls if fault in text), None)

    def spans_sent(self, spans):
        if self in (Fault.FAIL_NOW, Fault.STALL_NOW):
            return []
        if self.name.endswith("MIDWAY"):
            return spans[:1] if len(spans) > 1 else []
        return spans


@dataclass(frozen=True)
class ServedModel:
    hub_id: str
    deploy_config: str
    sample_rate: int
    samples_per_token: int
    stock_max_tokens: int
    first_chunks_tokens: tuple[int, ...] = ()
    later_chunk_tokens: int | None = None  # None: all the audio comes at the end
    later_chunk_variable: str = ""
    voices: tuple[str, ...] = ()
    has_speed: bool = False

    def tokens_to_say(self, text):
        wide = sum(unicodedata.east_asian_width(character) == "W" for character in text)
        letters = len(text) + wide * (WIDE_CHARACTER_WEIGHT - 1)
        seconds = max(letters / CHARACTERS_PER_SECOND, SHORTEST_SPEECH_S)
        return math.ceil(seconds * self.sample_rate / self.samples_per_token)

    def chunk_spans(self, tokens, stretch=1):
        """The first sample and the end of each chunk of a take that is `tokens` long."""
        later = int(os.environ.get(self.later_chunk_variable) or self.later_chunk_tokens or tokens)
        sizes = itertools.chain(self.first_chunks_tokens, itertools.repeat(later))
        inner = itertools.takewhile(lambda edge: edge < tokens, itertools.accumulate(sizes))
        edges = (round(edge * self.samples_per_token * stretch) for edge in (0, *inner, tokens))
        return list(itertools.pairwise(edges))

    def sound(self, text, seed, start, end):
        """16-bit samples of a tone with syllables and a tune, fixed by the text and the seed."""
        pitch_hz, syllable_hz, phrase_hz = np.random.default_rng(
            [zlib.crc32(text.encode()), abs(seed or 0)]
        ).uniform((110, 3.0, 0.3), (240, 5.0, 0.7))
        turns = np.arange(start, end) * (2 * np.pi / self.sample_rate)
        phase = pitch_hz * (turns + 0.1 / phrase_hz * np.sin(phrase_hz * turns))
        level = 0.14 + 0.1 * np.cos(syllable_hz * turns)
        return (32768 * level * (np.cos(phase) + 0.4 * np.cos(3 * phase))).astype("<i2")


MODELS = {
    "breeze-tts-2": ServedModel(
        "BreezeBlue/Breeze-TTS-2", "breeze_tts_2.yaml", 24000, 1920, 1500, (1, 2, 4), 5
    ),
    "indextts-2": ServedModel("IndexTeam/IndexTTS-2", "indextts2.yaml", 22050, 441, 1500),
    "indextts-2.5": ServedModel(
        "IndexTeam/IndexTTS-2.5", "indextts2_5.yaml", 22050, 882, 1500, has_speed=True
    ),
    "voxtral-tts": ServedModel(
        "mistralai/Voxtral-4B-TTS-2603",
        "voxtral_tts.yaml",
        24000,
        1920,
        2048,
        (5,) * 5,
        25,
        voices=VOXTRAL_VOICES,
    ),
    "gepard": ServedModel(
        "nineninesix/gepard-1.0",
        "gepard.yaml",
        22050,
        1024,
        1000,
        (10,),
        86,
        later_chunk_variable="VLLM_GEPARD_CHUNK_FRAMES",
    ),
}


def model_id_for(name, deploy_config=None):
    """Which model a command line means: a checkpoint is known only by its deploy config."""
    for model_id, model in MODELS.items():
        if name in (model_id, model.hub_id) or (deploy_config or "").endswith(model.deploy_config):
            return model_id
    raise SystemExit(f"No test engine for {name!r}. Known models: {', '.join(MODELS)}.")
