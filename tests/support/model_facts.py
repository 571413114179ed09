"""What a file in tests/models/ says of a model.

These facts are kept apart from `presets/` on purpose: a wrong preset must fail a test.
The engine's environment imports this module too, so it needs only numpy.
"""

import itertools
import math
import os
import unicodedata
import zlib
from dataclasses import dataclass, field

import numpy as np

CHARACTERS_PER_SECOND = 15
# A Chinese or Japanese character takes about as long to say as three letters.
WIDE_CHARACTER_WEIGHT = 3
SHORTEST_SPEECH_S = 0.5

SENTENCE = "The ferry leaves at dawn, and the harbour is already awake."
SAMPLING = {"temperature": 0.35, "top_p": 0.55, "top_k": 17}
ABSENT = None


@dataclass(eq=False)
class Near:
    """Equal to numbers that differ from `value` only by rounding."""

    value: object

    def __eq__(self, other):
        is_alike = other is not None and np.shape(other) == np.shape(self.value)
        return is_alike and np.allclose(other, self.value, rtol=0, atol=1e-4)


@dataclass(frozen=True)
class Recording:
    """A clip among a case's fields: a tone at 24 kHz whose root mean square is `level`."""

    duration_s: float
    level: float

    @property
    def arrived(self):
        """As the engine's record describes it."""
        return {"samples": self.duration_s * 24_000, "rms": Near(self.level)}


SPEAKER, FEELING = Recording(3, 0.2), Recording(2, 0.1)


@dataclass
class Case:
    """A request. `arrives` maps a dotted path in the engine's record to the value meant there."""

    name: str
    fields: dict
    arrives: dict


@dataclass(frozen=True)
class ServedModel:
    id: str
    tab: str
    hub_id: str
    deploy_config: str
    # Its module in tests/support/real_engine/toys/.
    toy: str
    sample_rate: int
    samples_per_token: int
    stock_max_tokens: int
    # By stage: the makers' shares of a card, and the GiB that we mean instead.
    makers_shares: list[float]
    stages_gib: list[float]
    cache_gib: float
    # What it takes of a described card.
    uses_gib: float
    # Between them they must try every field of its request type.
    cases: list[Case]
    # By the label of a mode on its tab, or None: which of `signs` then reach the engine.
    page_modes: dict[str | None, set[str]]
    # What only some modes bring to the engine, as dotted paths in its record.
    signs: dict[str, str] = field(default_factory=dict)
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
