"""From an evaluation to a listening test on the very clips that were scored."""

import hashlib
import random
from collections import defaultdict
from itertools import product
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from voicebooth.core.errors import Conflict, InvalidInput, VoiceboothError, explain_invalid
from voicebooth.listening.limits import MAX_ITEMS
from voicebooth.listening.methods import ADVISED_ITEMS, Method
from voicebooth.listening.plans.control import AGAIN
from voicebooth.listening.plans.emotions import asked_emotion, sentences_said
from voicebooth.listening.plans.folders import Folder
from voicebooth.listening.plans.items import Item
from voicebooth.listening.plans.plan import Lineup, Plan, Reference, System
from voicebooth.listening.scores.result import Evaluation, ScoredClip, system_called
from voicebooth.studio.script.tags import Emotion


class Choice(BaseModel, extra="forbid"):
    """What is left out comes from the evaluation's plan. No `systems` means all that have clips."""

    systems: list[str] = []
    lines: int = Field(ADVISED_ITEMS, ge=1)
    method: Method | None = None
    question: str | None = None


def plan_from(folder: Path, choice: Choice) -> Plan:
    """If the plan's own method or question does not suit the test, the usual one stands in."""
    result = Evaluation.read(folder)
    methods = [choice.method] if choice.method else [result.plan.method, Method.CMOS, Method.MOS]
    questions = [choice.question] if choice.question else [result.plan.question, "naturalness"]
    refusals: list[InvalidInput] = []
    for question, method in product(questions, methods):
        try:
            asks_emotion = method is Method.EMOTION or question.casefold() == "emotion"
            scored = _emotional(result) if asks_emotion and result.plan.control else result
            plan = _plan(folder, scored, choice, method, question)
        except ValidationError as error:
            refusals.append(explain_invalid(error, "The test"))
            continue
        causes = [refusal.message.partition(": ")[2].partition(". ")[0] for refusal in refusals[:1]]
        notes = [f"This is not the test that was planned: {c.rstrip('.')}." for c in causes]
        return plan.model_copy(update={"notes": notes})
    raise refusals[0]


def _emotional(result: Evaluation) -> Evaluation:
    """With the control check's readings for its lines. Their tags won over any setting."""
    lines, ids = [], {}
    for reading in result.plan.readings:
        if reading.name != AGAIN:
            ids[reading.line.id, reading.name] = reading.id
            settings = {"emotion": Emotion.of(reading.name).words}
            lines.append(reading.line.model_copy(update={"id": reading.id, "settings": settings}))
    clips = [
        clip.model_copy(update={"item": clip_id})
        for clip in result.readings
        if (clip_id := ids.get((clip.item, str(clip.reading))))
    ]
    systems = [system.model_copy(update={"settings": {}}) for system in result.plan.systems]
    plan = result.plan.model_copy(update={"sentences": lines, "systems": systems})
    return result.model_copy(update={"plan": plan, "clips": clips})


def _plan(folder: Path, result: Evaluation, choice: Choice, method: Method, question: str) -> Plan:
    """The lines are drawn at random, since choosing them by their scores would bias the test."""
    from voicebooth.listening.scores.comparing import sheet_of

    lineup, made = result.plan, {(c.system, c.item): c for c in result.clips if not c.error}
    every = [system.name for system in lineup.systems]
    names = list(dict.fromkeys(system_called(name, every) for name in choice.systems))
    names = names or [name for name in every if any(system == name for system, _ in made)]
    complete = [item for item in lineup.sentences if all((n, item.id) in made for n in names)]
    if not complete or not names:
        raise Conflict("No line has a clip from each of these systems. Choose other systems.")
    settings = [system.settings for system in lineup.systems if system.name in names]
    complete = [_with_emotion(item, asked_emotion(item, settings)) for item in complete]
    if method is Method.EMOTION:
        complete = [item for item in complete if item.emotion] or complete
    items = _sample(complete, method, choice.lines, lineup.seed or 0)
    clips = [made[name, item.id] for item in items for name in names]
    places = {name: (folder / result.folders[name]).resolve() for name in names}
    _require_unchanged(clips, places)
    chosen = {
        "method": method,
        "question": question,
        "sentences": items,
        "systems": [System(name=name, folder=str(places[name])) for name in names],
        "reference": _reference(lineup, items, method, question),
        "scores": sheet_of(clips, names, result.summary.scorers),
        "control": [],
    }
    return Plan.model_validate(dict(lineup) | chosen)


def _reference(
    lineup: Lineup, items: list[Item], method: Method, question: str
) -> Reference | None:
    """The plan's was there for the scorer, and would only distract from another question."""
    own = lineup.reference
    if own and method is Method.MUSHRA:
        suits = bool(own.folder)
    else:
        suits = bool(own and not own.listed) and question.casefold() == "likeness"
    return own if suits else Reference.from_list(items, method, question)


def _with_emotion(item: Item, emotion: str | None) -> Item:
    """The systems become folders, so the line must say what their settings asked of it."""
    if emotion == item.emotion:
        return item
    others = {name: value for name, value in item.settings.items() if name != "emotion"}
    return item.model_copy(update={"settings": others | ({"emotion": emotion} if emotion else {})})


def _sample(items: list[Item], method: Method, count: int, seed: int) -> list[Item]:
    """A test holds each plain sentence once. One of emotions takes each with all its emotions."""
    distinct = {(item.is_plain and item.text) or (item.id,): item for item in items}.values()
    said = sentences_said(distinct) if method is Method.EMOTION else {}
    groups: dict[str, list[str]] = defaultdict(list)
    for item in distinct:
        groups[said.get(item.id, item.id)].append(item.id)
    ids: set[str] = set()
    for group in random.Random(seed).sample([*groups.values()], min(count, len(groups))):
        if said and ids and len(ids) + len(group) > MAX_ITEMS:
            break
        ids.update(group)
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
