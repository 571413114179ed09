"""What the showcase has each model say."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from voicebooth.core.people import SHOWCASE
from voicebooth.facts import compared_sentences, example_voices, get_preset, languages
from voicebooth.facts.schema import Example
from voicebooth.models import Kind, request_type
from voicebooth.studio.order import Order
from voicebooth.studio.script.tags import passages
from voicebooth.studio.studio import Studio
from voicebooth.studio.voices.clip_store import Clip

Use = Literal["example", "sample", "comparison"]


@dataclass(frozen=True)
class Piece:
    """`name` is an example's title, a voice's name or a compared sentence.

    `stamp` changes with the weights, the words, the settings and the voices.
    """

    use: Use
    name: str
    order: Order
    stamp: str


def pieces_of(studio: Studio, engine: str, *, shared: bool = True) -> list[Piece]:
    """Blocks."""
    entry = studio.pool.entry(engine)
    if entry.preset.outside:
        return []
    kind, voices = request_type(entry.model), studio.voices.store.voices(SHOWCASE)
    voices = [voice for voice in voices if shared or voice.is_example]
    # The stock model is the same model wherever it runs.
    weights = entry.preset.hub_id if entry.is_stock else entry.identity
    pieces = []
    for use, example in _examples(studio, kind, is_stock=entry.is_stock):
        order, clips = _in_shared_voices(entry.name, example, kind, voices)
        heard = [(clip.id, clip.duration_s, clip.transcript) for clip in clips]
        facts = [use, entry.model, weights, order.model_dump(), heard, studio.settings.watermark]
        stamp = hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()
        pieces.append(Piece(use, example.title, order, stamp))
    return pieces


def _examples(studio: Studio, kind: Kind, *, is_stock: bool) -> Iterator[tuple[Use, Example]]:
    preset = kind.preset()
    shared = get_preset(preset.shares_examples_of).examples if preset.shares_examples_of else ()
    for example in (*shared, *preset.examples):
        yield "example", example
    plain = {"voice": preset.voices[0].name} if preset.voices else {}
    if kind.clones(studio.settings) and not plain:
        plain = {"ref_audio": next(iter(example_voices()))}
    for sentence in compared_sentences() if is_stock else ():
        yield "comparison", Example(title=sentence, text=sentence, settings=plain)
    for voice in preset.voices if preset.samples_voices else ():
        text = languages()[voice.language].sample
        yield "sample", Example(title=voice.name, text=text, settings={"voice": voice.name})


def _in_shared_voices(
    engine: str, example: Example, kind: Kind, voices: list[Clip]
) -> tuple[Order, list[Clip]]:
    """The owner's shared voices, oldest first, stand in for the example voices that it clones."""
    ours = {clip.id: clip for clip in voices if clip.is_example}
    shared = [c for c in voices if c.shared and (c.transcript or not kind.needs_transcript)]
    named = [example.settings.get("ref_audio"), *(part.voice for part in passages(example.text))]
    cloned = [name for name in dict.fromkeys(named) if name and name in ours]
    text, settings, cast = example.text, dict(example.settings), {n: ours[n] for n in cloned}
    for name, clip in zip(cloned, sorted(shared, key=lambda clip: clip.created_at), strict=False):
        cast[name] = clip
        text = text.replace(f"[voice {name}]", f"[voice {clip.name}]")
        if example.settings.get("ref_audio") == name:
            settings["ref_audio"] = clip.id
            settings |= {"ref_text": clip.transcript} if kind.needs_transcript else {}
    return Order(model=engine, text=text, settings=settings), list(cast.values())
