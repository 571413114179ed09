"""What one system is asked to say for one of a plan's sentences."""

import zlib

from voicebooth.listening.plans.control import AGAIN, Reading
from voicebooth.listening.plans.plan import System
from voicebooth.studio.lines.line import REFERENCE, Line
from voicebooth.studio.synthesis.base import ModelFacts
from voicebooth.studio.synthesis.orders import without_unusable_reference

_DRAWN_SEEDS = 1_000_000_000


def line_for(
    facts: ModelFacts, system: System, item: Line, plan_seed: int, attempt: int = 0
) -> tuple[Line, list[str]]:
    """The line, and warnings of what was left out of it.

    The system's settings win, since they are what is being compared. One list serves every model,
    so what a model cannot use of a line is left out and not refused.
    """
    own = set(system.settings)
    replaced = own | {"voice", REFERENCE} if own & {"voice", REFERENCE} else own
    line, warnings = without_unusable_reference(_without(item, replaced), facts)
    if facts.switches_emotion and "emotion" in line.settings.keys() - set(facts.settings):
        tagged = f"[emotion {line.settings['emotion']}] {line.text}"
        line = _without(line, {"emotion"}).model_copy(update={"text": tagged})
    unusable = {*line.settings, *line.recordings} - {*facts.settings, *["voice"] * facts.clones}
    warnings += [f"{facts.title} does not use the list's `{name}`." for name in sorted(unusable)]
    line = _without(line, unusable)
    seed = system.seed
    if seed is None and (facts.draws_seed or "seed" in facts.settings):
        seed = item.seed
    if seed is None and facts.draws_seed:
        seed = _drawn(plan_seed, item.id, attempt)
    elif seed is not None and attempt:
        # Not the next number, which in a sweep of seeds is another system's.
        seed = _drawn(seed, attempt)
    filled = {"model": facts.name, "seed": seed, "settings": line.settings | system.settings}
    return line.model_copy(update=filled), warnings


def reading_for(
    facts: ModelFacts, system: System, reading: Reading, plan_seed: int
) -> tuple[Line, list[str]]:
    """An emotion gets the plain reading's seed, so that nothing else differs."""
    line, warnings = line_for(facts, system, reading.line, plan_seed)
    seed = line.seed
    if reading.name == AGAIN and seed is not None:
        seed = _drawn(seed, reading.id)
    return line.model_copy(update={"id": reading.id, "text": reading.text, "seed": seed}), warnings


def _drawn(*sources: object) -> int:
    return zlib.crc32(repr(sources).encode()) % _DRAWN_SEEDS


def _without(line: Line, names: set[str]) -> Line:
    kept = {
        "settings": {name: value for name, value in line.settings.items() if name not in names},
        "recordings": {name: path for name, path in line.recordings.items() if name not in names},
    }
    return line.model_copy(update=kept)
