"""A test as its owner describes it. It is checked once, here, and stored as it is."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from pydantic import (
    BaseModel,
    Field,
    JsonValue,
    StringConstraints,
    field_validator,
    model_validator,
)

from voicebooth.listening.limits import (
    MAX_EMOTIONS,
    MAX_ITEMS,
    MAX_NAME_CHARS,
    MAX_SCORED_ITEMS,
    MAX_SCORED_SYSTEMS,
    MAX_TRIALS,
)
from voicebooth.listening.methods import HIDDEN_REFERENCE, ONLY_NOISE, Method, counted, role_of
from voicebooth.listening.plans.control import AGAIN, Directions, Reading
from voicebooth.listening.plans.emotions import asked_emotion
from voicebooth.listening.plans.items import Item
from voicebooth.listening.plans.questions import QUESTIONS, TOLD_QUESTIONS
from voicebooth.listening.score_sheet import ScoreSheet
from voicebooth.models.request import MAX_SEED
from voicebooth.studio.lines.line import item_key
from voicebooth.studio.lines.tables import folded
from voicebooth.studio.script.tags import TAG

Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME_CHARS)
]
Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Seed = Annotated[int, Field(ge=0, le=MAX_SEED)]

WEB_ADDRESS = re.compile(r"https?://[^\s/?#]+(?:[/?#]\S*)?", re.IGNORECASE)
_LIKE_AN_ADDRESS = re.compile(
    r"://|^(?:javascript:|vbscript:|data:|https?:|www\.|[\w.-]+\.[a-z]{2,}/)", re.IGNORECASE
)


class System(BaseModel, frozen=True, extra="forbid"):
    """One of our models with its settings, or a folder or zip of clips made elsewhere."""

    name: Name
    model: str | None = None
    settings: dict[str, JsonValue] = {}
    seed: Seed | None = None
    folder: str | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.model) == bool(self.folder):
            raise ValueError(f"give “{self.name}” either a model or a folder")
        if self.folder and (self.settings or self.seed is not None):
            raise ValueError(f"“{self.name}” is a folder, which takes no settings or seed")
        if role_of(self.name) != "system":
            raise ValueError(
                f"the name “{self.name}” would mark a reference or an anchor. Choose another"
            )
        return self


class Reference(BaseModel, frozen=True, extra="forbid"):
    """A recording of each sentence, or one saved voice for them all.

    `listed` takes each line's from the list: the `prompt` that it clones, or its `true` recording.
    """

    folder: str | None = None
    voice: str | None = None
    listed: Literal["prompt", "true"] | None = None

    @classmethod
    def from_list(cls, items: list[Item], method: object, question: object) -> Self | None:
        """What the list has, of what such a test needs."""
        if method == Method.MUSHRA:
            return cls(listed="true") if any(item.truth for item in items) else None
        asks_likeness = str(question).strip().casefold() == "likeness"
        has_prompts = any(item.reference for item in items)
        return cls(listed="prompt") if asks_likeness and has_prompts else None

    @property
    def per_line(self) -> bool:
        return not self.voice

    def listed_for(self, item: Item) -> str | None:
        return {"prompt": item.reference, "true": item.truth, None: None}[self.listed]

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if sum(map(bool, (self.folder, self.voice, self.listed))) != 1:
            raise ValueError("give it either a folder or a voice")
        return self


class Lineup(BaseModel, frozen=True, extra="forbid"):
    """Sentences and the systems that say them, as an evaluation takes a plan.

    `question` is a key of QUESTIONS or the owner's own words. Listeners never see `title`.
    """

    most_items: ClassVar[int] = MAX_SCORED_ITEMS

    title: Line = "Evaluation"
    method: Method = Method.CMOS
    question: Line = "naturalness"
    sentences: list[Item]
    systems: list[System]
    reference: Reference | None = None
    trials: Annotated[int, Field(ge=1, le=MAX_TRIALS)] | None = None
    seed: Seed | None = None
    # For a paid panel: the part of the link that must hold each listener's id, and the code or
    # address that a listener gets at the end.
    listener_id: str | None = None
    completion: Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)] = ""
    # Of the listeners' page. Left out, each browser's own decides.
    language: Literal["en", "zh"] | None = None
    # What in the list and the folders is not used.
    notes: list[str] = []
    # The emotions that an evaluation's control check tries.
    control: Directions = []

    @property
    def files(self) -> set[str]:
        """Every folder, zip and file that its clips come from."""
        folders = {part.folder for part in (*self.systems, self.reference) if part and part.folder}
        named = {
            Path(path)
            for item in self.sentences
            for path in (*item.recordings.values(), item.truth)
            if path
        }
        zips = {folder for path in named for folder in path.parents if folder.suffix == ".zip"}
        return folders | {str(path) for path in named | zips}

    def emotion_of(self, item: Item) -> str | None:
        return asked_emotion(item, [system.settings for system in self.systems])

    @field_validator("listener_id")
    @classmethod
    def _can_name_part_of_a_link(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"[A-Za-z0-9_.-]{1,60}", name):
            raise ValueError(
                "give only the name of that part of the link, such as PROLIFIC_PID, in up to 60 "
                "letters, digits, dots, hyphens and underscores"
            )
        return name

    @model_validator(mode="after")
    def _has_sentences_and_systems(self) -> Self:
        if not 1 <= len(self.sentences) <= self.most_items:
            raise ValueError(
                f"it has {len(self.sentences):,} sentences; give 1 to {self.most_items:,}"
            )
        if twice := _repeated(item_key(item.id) for item in self.sentences):
            raise ValueError(f"two sentences have the id “{twice}”. Give each its own")
        if not 1 <= len(self.systems) <= MAX_SCORED_SYSTEMS:
            raise ValueError(f"it has {len(self.systems)} systems; give 1 to {MAX_SCORED_SYSTEMS}")
        if twice := _repeated(folded(system.name) for system in self.systems):
            raise ValueError(f"two systems are named “{twice}”. Give each its own name")
        if self.reference and self.reference.listed:
            for item in (item for item in self.sentences if not self.reference.listed_for(item)):
                raise ValueError(f"the list gives sentence {item.id} no recording as a reference")
        return self

    @property
    def readings(self) -> list[Reading]:
        names = [AGAIN, *self.control] if self.control else []
        return [Reading(item, name) for item in self.sentences for name in names]

    @model_validator(mode="after")
    def _control_has_plain_lines(self) -> Self:
        for item in self.sentences if self.control else ():
            # A line with a tag on only part of it has no one `emotion`.
            if item.emotion or any(tag[1].lower() == "emotion" for tag in TAG.finditer(item.text)):
                raise ValueError(
                    f"sentence {item.id} has an emotion of its own, so `control` has no plain "
                    "reading of it. Remove one or the other"
                )
        ids = [item.id for item in self.sentences] + [reading.id for reading in self.readings]
        if twice := _repeated(map(item_key, ids)):
            raise ValueError(f"the id “{twice}” is needed for `control`. Give the line another")
        return self


class Plan(Lineup):
    """A listening test. `scores` are those of the evaluation that its clips came from."""

    most_items = MAX_ITEMS

    title: Line = "Listening test"
    scores: ScoreSheet | None = None

    @property
    def asked(self) -> str:
        key = self.question.casefold()
        if self.tells_emotions and all(self.emotions.values()):
            return TOLD_QUESTIONS[self.method]
        if self.method is Method.EMOTION and key in QUESTIONS:
            key = "emotion"
        return QUESTIONS.get(key, {}).get(self.method, self.question)

    @property
    def tells_emotions(self) -> bool:
        return self.question.casefold() == "emotion" and self.method in TOLD_QUESTIONS

    @property
    def emotions(self) -> dict[str, str | None]:
        """The one that each line asks for, by its id."""
        return {item.id: self.emotion_of(item) for item in self.sentences}

    @property
    def choices(self) -> list[str]:
        """The answers in a test of the `emotion` method, which are stored by their places here."""
        if self.method is not Method.EMOTION:
            return []
        return [ONLY_NOISE, *sorted(set(filter(None, self.emotions.values())))]

    @property
    def sources(self) -> list[str]:
        """The names under which clips are made: the systems, and the reference if there is one."""
        return [system.name for system in self.systems] + [HIDDEN_REFERENCE] * bool(self.reference)

    @field_validator("completion")
    @classmethod
    def _is_a_code_or_web_address(cls, completion: str) -> str:
        if _LIKE_AN_ADDRESS.search(completion) and not WEB_ADDRESS.fullmatch(completion):
            raise ValueError("give a code, or a whole address that starts with https:// or http://")
        return completion

    @model_validator(mode="after")
    def _sentences_are_usable(self) -> Self:
        # In another voice, or with other settings, the same words are another sentence.
        if twice := _repeated(item.text for item in self.sentences if item.text and item.is_plain):
            raise ValueError(f"the sentence “{twice[:60]}” is there twice. Remove one")
        return self

    @model_validator(mode="after")
    def _systems_suit_the_method(self) -> Self:
        facts = self.method.facts
        if not facts.min_systems <= len(self.systems) <= facts.max_systems:
            raise ValueError(
                f"{self.method} takes {facts.min_systems} to {facts.max_systems} systems, "
                f"and this has {counted(len(self.systems), 'system')}"
            )
        return self

    @model_validator(mode="after")
    def _has_emotions_to_pick_from(self) -> Self:
        if self.method is not Method.EMOTION:
            return self
        if self.reference or self.question.casefold() == "likeness":
            raise ValueError(
                "the emotion method takes no reference and does not ask about likeness, since a "
                "recording could give the answer away. Leave those out"
            )
        for item in (item for item in self.sentences if not self.emotion_of(item)):
            if item.emotion or any("emotion" in system.settings for system in self.systems):
                raise ValueError(
                    f"the systems are not all asked for the same emotion in sentence {item.id}. "
                    "Take `emotion` out of their settings, and give it in the list"
                )
            raise ValueError(
                f"sentence {item.id} does not ask for one emotion. Give the list an `emotion` "
                "column, or start each line with a tag such as [emotion happy]"
            )
        if not 2 <= (count := len(self.choices) - 1) <= MAX_EMOTIONS:
            raise ValueError(
                f"listeners pick from 2 to {MAX_EMOTIONS} emotions, and the lines ask for {count}"
            )
        return self

    @model_validator(mode="after")
    def _has_the_reference_it_needs(self) -> Self:
        reference = self.reference
        is_true = reference and (reference.folder or reference.listed == "true")
        if self.method is Method.MUSHRA and not is_true:
            raise ValueError(
                "mushra needs a true recording of every sentence as its reference. "
                "Give a folder of them, or use cmos or mos"
            )
        if self.question.casefold() == "likeness" and not self.reference:
            raise ValueError("a test of likeness needs a reference: a saved voice or a folder")
        return self

    @model_validator(mode="after")
    def _asks_a_question(self) -> Self:
        one_word = self.question.isascii() and self.question.isalpha()
        if one_word and self.question.casefold() not in QUESTIONS:
            raise ValueError(
                f"the question “{self.question}” is not one of {', '.join(QUESTIONS)}. "
                "Choose one, or write out your own question in full"
            )
        return self


def _repeated(values: Iterable[str]) -> str | None:
    return next((value for value, count in Counter(values).items() if count > 1), None)
