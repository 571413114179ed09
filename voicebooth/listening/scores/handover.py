"""From an evaluation to a listening test on the very clips that were scored."""

import hashlib
import random
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from voicebooth.core.errors import Conflict, VoiceboothError, explain_invalid
from voicebooth.listening.methods import ADVISED_ITEMS, Method
from voicebooth.listening.plans.folders import Folder
from voicebooth.listening.plans.items import Item
from voicebooth.listening.plans.plan import Plan, Reference, System
from voicebooth.listening.scores.result import Evaluation, ScoredClip, system_called


class Choice(BaseModel, extra="forbid"):
    """What is left out comes from the evaluation's plan. No `systems` means all that have clips."""

    systems: list[str] = []
    lines: int = Field(ADVISED_ITEMS, ge=1)
    method: Method | None = None
    question: str | None = None


def plan_from(folder: Path, choice: Choice) -> Plan:
    """The lines are drawn at random, since choosing them by their scores would bias the test."""
    from voicebooth.listening.scores.comparing import sheet_of

    result = Evaluation.read(folder)
    lineup, made = result.plan, {(c.system, c.item): c for c in result.clips if not c.error}
    every = [system.name for system in lineup.systems]
    names = list(dict.fromkeys(system_called(name, every) for name in choice.systems))
    names = names or [name for name in every if any(system == name for system, _ in made)]
    complete = [item for item in lineup.sentences if all((n, item.id) in made for n in names)]
    if not (items := _sample(complete, choice.lines, lineup.seed or 0)) or not names:
        raise Conflict("No line has a clip from each of these systems. Choose other systems.")
    clips = [made[name, item.id] for item in items for name in names]
    places = {name: (folder / result.folders[name]).resolve() for name in names}
    _require_unchanged(clips, places)
    method = choice.method or lineup.method
    if not choice.method and not method.facts.min_systems <= len(names) <= method.facts.max_systems:
        method = Method.MOS
    question = choice.question or lineup.question
    reference = lineup.reference if lineup.reference and not lineup.reference.listed else None
    if method is not Method.MUSHRA and question.casefold() != "likeness":
        # It was there for the scorer, and would only distract from another question.
        reference = None
    chosen = {
        "method": method,
        "question": question,
        "sentences": items,
        "systems": [System(name=name, folder=str(places[name])) for name in names],
        "reference": reference or Reference.from_list(items, method, question),
        "scores": sheet_of(clips, names, result.summary.scorers),
        "notes": [],
    }
    try:
        return Plan.model_validate(dict(lineup) | chosen)
    except ValidationError as error:
        raise explain_invalid(error, "The test") from error


def _sample(items: list[Item], count: int, seed: int) -> list[Item]:
    """A test holds each plain sentence once."""
    distinct = {(item.is_plain and item.text) or (item.id,): item for item in items}
    drawn = random.Random(seed).sample([*distinct.values()], min(count, len(distinct)))
    ids = {item.id for item in drawn}
    return [item for item in items if item.id in ids]


def _require_unchanged(clips: list[ScoredClip], places: dict[str, Path]) -> None:
    advice = "Run the evaluation again, so that the scores are of the clips that listeners hear."
    try:
        listings = {name: Folder(place) for name, place in places.items()}
        digests = [hashlib.sha256(listings[c.system].read(c.item)).hexdigest() for c in clips]
    except VoiceboothError as error:
        raise Conflict(f"Some of the evaluation's clips have gone. {advice}") from error
    for clip, digest in zip(clips, digests, strict=True):
        if digest != clip.sha256:
            raise Conflict(
                f"The clip of “{clip.system}” for line {clip.item} has changed. {advice}"
            )
