"""What the owner should know about a test before sending it out, and while it runs."""

import math
import os
import tempfile
from collections import Counter
from pathlib import Path
from statistics import fmean

from pydantic import BaseModel

from voicebooth.core.settings import load_settings
from voicebooth.listening.findings import same_sound_warnings, unchecked
from voicebooth.listening.methods import (
    ADVISED_ITEMS,
    ADVISED_LISTENERS,
    ALPHA,
    HIDDEN_REFERENCE,
    MIN_ITEMS,
    MIN_ITEMS_AN_EMOTION,
    Method,
    counted,
    listed,
)
from voicebooth.listening.plans.assignment import CHECKS, Design
from voicebooth.listening.plans.emotions import words_may_tell
from voicebooth.listening.results import ListenerStatus, listener_statuses
from voicebooth.listening.store import Clip, Status, Store, StoredTest, left_out_items, unsettled
from voicebooth.studio.storage.bucket.mounts import is_on_a_volume

_REPLAYS = 1.3
_SECONDS_PER_SCORE = 3
_SECONDS_TO_START = 45
_TIRING_MINUTES = 30
_POWER = 0.8


class FlaggedClip(BaseModel):
    number: int
    item: str
    system: str
    text: str
    failed: bool
    reason: str


class Version(BaseModel):
    """One system's clip of a sentence. If it is not `made`, there is nothing to hear."""

    number: int
    system: str
    made: bool
    fault: str


class Sentence(BaseModel):
    item: str
    text: str
    left_out: bool
    versions: list[Version]


class Review(BaseModel):
    """`outlook` is empty until every clip has been tried. `link` is relative to the app's root.

    `flagged` has no clip of a sentence that is `left_out`. `unchecked` says which checks could
    not be made, if any.
    """

    id: str
    title: str
    method: Method
    question: str
    status: Status
    systems: list[str]
    link: str | None
    clips_wanted: int
    clips_tried: int
    flagged: list[FlaggedClip]
    problem: str | None
    outlook: list[str]
    warnings: list[str]
    listeners: list[ListenerStatus]
    left_out: list[Sentence] = []
    unchecked: str | None = None
    listener_id: str | None = None


def review(store: Store, test: StoredTest) -> Review:
    everything = store.clips(test)
    clips = [clip for clip in everything if clip.system in test.plan.sources]
    tried = [clip for clip in clips if not clip.is_waiting]
    design, gone = test.design(clips), left_out_items(clips)
    ready = len(tried) == len(clips) and bool(design.items)
    minutes = minutes_to_take(test, everything) if ready else 0
    sentences = len({test.sentences[item] for item in design.items})
    lasting = load_settings().bucket_dir or store.root.parent
    return Review(
        id=test.id,
        title=test.plan.title,
        method=test.plan.method,
        question=test.plan.asked,
        status=test.status,
        systems=list(design.systems),
        link=None if test.status == "draft" else f"listen/{test.link}/",
        clips_wanted=len(clips),
        clips_tried=len(tried),
        flagged=[_flagged(test, clip) for clip in unsettled(clips)],
        problem=test.problem,
        outlook=_outlook(design, sentences, minutes) if ready else [],
        warnings=[
            *same_sound_warnings(test, clips),
            *_warnings(sentences, minutes),
            *_emotion_warnings(test, design),
            *test.plan.notes,
            *storage_warnings(lasting),
        ],
        listeners=listener_statuses(store, test),
        left_out=sentences_of(test, [clip for clip in clips if clip.item in gone]),
        unchecked=unchecked(test, clips),
        listener_id=test.plan.listener_id,
    )


def sentences_of(test: StoredTest, clips: list[Clip]) -> list[Sentence]:
    """Those of `clips` that the plan asks for, in its order."""
    found, gone = {(clip.item, clip.system): clip for clip in clips}, left_out_items(clips)
    sources = test.plan.sources
    return [
        Sentence(
            item=item,
            text=text,
            left_out=item in gone,
            versions=[_version(found[item, name]) for name in sources],
        )
        for item, text in test.texts.items()
        if (item, sources[0]) in found
    ]


def minutes_to_take(test: StoredTest, clips: list[Clip]) -> int:
    durations = {(clip.item, clip.system): clip.duration_s or 0 for clip in clips}
    typical_s = fmean(c.duration_s for c in clips if c.duration_s and c.system in test.plan.sources)
    seconds = float(_SECONDS_TO_START)
    for trial in test.design(clips).trials(0):
        heard_s = sum(durations.get((trial.item, name), typical_s) for name in trial.versions)
        if test.plan.reference and test.plan.reference.per_line:
            heard_s += durations[trial.item, HIDDEN_REFERENCE]
        scores = len(trial.versions) if test.plan.method is Method.MUSHRA else 1
        seconds += _REPLAYS * heard_s + _SECONDS_PER_SCORE * scores
    return math.ceil(seconds / 60)


def detectable_difference(design: Design, sentences: int, listeners: int) -> float | None:
    """The true difference that four tests in five would find, at the method's typical spread."""
    from scipy.special import stdtrit

    pairs = math.comb(len(design.systems), 2)
    ratings = listeners * design.rated_trials / len(design.conditions)
    items = min(sentences, math.floor(ratings))
    if not pairs or items < MIN_ITEMS:
        return None
    by_listener, by_item, noise = design.method.facts.typical_spread
    error = math.sqrt(by_listener**2 / listeners + by_item**2 / items + noise**2 / ratings)
    freedom = min(listeners, items) - 1
    return float(stdtrit(freedom, 1 - ALPHA / 2 / pairs) + stdtrit(freedom, _POWER)) * error


def storage_warnings(data_dir: Path) -> list[str]:
    folder = data_dir.resolve()
    on_a_volume = is_on_a_volume(folder)
    if "SPACE_ID" in os.environ and not on_a_volume:
        cause = "This Space has no persistent storage"
    elif folder.is_relative_to(Path(tempfile.gettempdir()).resolve()):
        cause = "The data folder is a temporary one"
    elif Path("/.dockerenv").exists() and not on_a_volume:
        cause = "The data folder is inside this container, not on a volume"
    else:
        return []
    return [
        f"{cause}, so the test and its ratings may not survive a restart. "
        "Point VOICEBOOTH_DATA_DIR at lasting storage, or export the ratings often."
    ]


def _outlook(design: Design, sentences: int, minutes: int) -> list[str]:
    lines = [
        f"After one for practice, a listener gets {design.rated_trials + CHECKS} trials, of which "
        f"{CHECKS} check their attention, and needs about {counted(minutes, 'minute')}."
    ]
    few, many = (detectable_difference(design, sentences, ADVISED_LISTENERS * n) for n in (1, 2))
    if few and many:
        facts = design.method.facts
        lines.append(
            f"{ADVISED_LISTENERS} listeners can detect a difference of roughly {few:.2g} on the "
            f"scale of {facts.low} to {facts.high}; {2 * ADVISED_LISTENERS}, roughly {many:.2g}."
        )
    return lines


def _emotion_warnings(test: StoredTest, design: Design) -> list[str]:
    if design.method is not Method.EMOTION:
        return []
    emotions = test.plan.emotions
    lines = {(test.sentences[item], str(emotions[item])) for item in design.items}
    counts = Counter(emotion for _, emotion in lines)
    warnings = [words_may_tell(lines)]
    if rare := [name for name in test.plan.choices[1:] if counts[name] < MIN_ITEMS_AN_EMOTION]:
        warnings.append(
            f"There can be no verdict until each emotion has {MIN_ITEMS_AN_EMOTION} sentences. "
            f"Add some for {listed(rare)}."
        )
    return [warning for warning in warnings if warning]


def _warnings(sentences: int, minutes: int) -> list[str]:
    warnings = []
    if sentences < MIN_ITEMS:
        warnings.append(
            f"With {counted(sentences, 'sentence')} there can be no verdict: "
            f"it takes {MIN_ITEMS}, and {ADVISED_ITEMS} are advised."
        )
    if minutes > _TIRING_MINUTES:
        warnings.append(
            f"Listeners tire after {_TIRING_MINUTES} minutes. Give each of them fewer trials."
        )
    return warnings


def _flagged(test: StoredTest, clip: Clip) -> FlaggedClip:
    return FlaggedClip(
        number=clip.number,
        item=clip.item,
        system=clip.system,
        text=test.texts[clip.item],
        failed=bool(clip.error),
        reason=clip.fault,
    )


def _version(clip: Clip) -> Version:
    made = clip.duration_s is not None
    return Version(number=clip.number, system=clip.system, made=made, fault=clip.fault)
