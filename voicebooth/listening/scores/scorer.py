"""Having clips scored in processes of low priority, and keeping every answer by its clip."""

import asyncio
import hashlib
import math
import secrets
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass, replace
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, JsonValue

from voicebooth.core.errors import EngineFailed, InvalidInput
from voicebooth.core.people import OWNER
from voicebooth.core.settings import Settings
from voicebooth.listening.score_sheet import SCORES, TRAITS, Score, Trait
from voicebooth.listening.scores import worker
from voicebooth.listening.scores.worker import Question
from voicebooth.studio.checks.transcribe import MODEL_BOUNDS
from voicebooth.studio.checks.whisper_worker import folder_of
from voicebooth.studio.storage.files import Journal
from voicebooth.studio.workers import Workers, usable_cores

ANSWERS = "scores.jsonl"

# Raise it when a change would give another answer for the same clip and model.
_METHOD = 2
_CORES_PER_PROCESS, _MOST_PROCESSES = 4, 4
_PACKAGES = ("torch", "transformers", "resemblyzer", "distillmos", "librosa")


@dataclass(frozen=True)
class Scorers:
    """Which scores are wanted, and the models that the user chose for them."""

    wanted: tuple[Score, ...]
    whisper: str
    likeness: str
    traits: tuple[Trait, ...] = TRAITS

    @classmethod
    def of(cls, settings: Settings, skip: Collection[str] = ()) -> Self:
        skipped = {name.strip().lower() for each in skip for name in each.split(",")}
        for name in skipped - {*(known := (*SCORES, *TRAITS, "delivery"))}:
            raise InvalidInput(f"There is no score `{name}`. Skip any of {', '.join(known)}.")
        if absence := cls.absence():
            raise absence
        skipped |= {"wer"} if settings.whisper_model.lower() == "off" else set()
        wanted = tuple(score for score in SCORES if score not in skipped)
        traits = tuple(trait for trait in TRAITS if skipped.isdisjoint((trait, "delivery")))
        return cls(wanted, settings.whisper_model, settings.likeness_model or "", traits)

    @staticmethod
    def absence() -> InvalidInput | None:
        try:
            for name in _PACKAGES:
                version(name)
        except PackageNotFoundError:
            return InvalidInput(
                "Scores need the score extra. Run `make score`, or install Voicebooth as "
                '`".[score]"`.'
            )
        return None

    @property
    def names(self) -> dict[Score, str]:
        every: dict[Score, str] = {
            "wer": self.whisper,
            "likeness": self.likeness or f"Resemblyzer {version('resemblyzer')}",
            "quality": f"Distill-MOS {version('distillmos')}",
        }
        return {score: every[score] for score in self.wanted}


class _Answer(BaseModel):
    key: str
    value: JsonValue


class Scorer:
    """No process is started until something is asked that is not known yet."""

    def __init__(self, workers: Workers, places: int, folder: Path, scorers: Scorers) -> None:
        self.places = places
        self._workers = workers
        self._scorers = scorers
        self._models = self._identities()
        self._journal = Journal(folder / ANSWERS, _Answer)
        self._known = {answer.key: answer for answer in self._journal.read()}
        self._journal.rewrite(self._known.values())

    async def load(self, questions: list[Question]) -> None:
        """Try the models, unless they have been tried for this folder before."""
        if _hashed(self._models) not in self._known:
            await self._in_worker(worker.load, questions)
            # That may have downloaded them.
            self._models = await asyncio.to_thread(self._identities)
            self._keep(_hashed(self._models), "loads")

    async def ask(self, clip: bytes, questions: list[Question]) -> dict[str, Any]:
        """The answers, by each question's kind."""
        questions = [await self._with_language(question) for question in questions]
        keys = {self._key(clip, question): question for question in questions}
        if unknown := [key for key in keys if key not in self._known]:
            values = await self._in_worker(worker.answer, clip, [keys[key] for key in unknown])
            for key, value in zip(unknown, values, strict=True):
                self._keep(key, value)
        return {question.kind: self._known[key].value for key, question in keys.items()}

    async def _with_language(self, question: Question) -> Question:
        if question.kind != "heard":
            return question
        about = question.text, question.context
        if (key := _hashed(about)) not in self._known:
            self._keep(key, await self._in_worker(worker.language_of, *about))
        language: Any = self._known[key].value
        return replace(question, language=language)

    def _keep(self, key: str, value: JsonValue) -> None:
        if key not in self._known:
            self._known[key] = _Answer(key=key, value=value)
            self._journal.append(self._known[key])

    def _identities(self) -> dict[str, str]:
        chosen = {"wer": self._scorers.whisper, "likeness": self._scorers.likeness}
        return {"delivery": version("librosa")} | {
            "heard" if score == "wer" else score: _identity(name) if chosen.get(score) else name
            for score, name in self._scorers.names.items()
        }

    async def _in_worker(self, work: Callable[..., Any], *given: object) -> Any:
        try:
            return await self._workers.run(OWNER, work, *given)
        except EngineFailed as error:
            raise EngineFailed(
                "The scoring process ended early, perhaps for lack of memory. Run it again: the "
                "scores so far are kept."
            ) from error

    def _key(self, clip: bytes, question: Question) -> str:
        model = self._models.get(question.kind)
        sounds = [hashlib.sha256(data).hexdigest() for data in (clip, question.reference)]
        return _hashed((question.kind, model, question.text, question.language, sounds))


def _hashed(about: object) -> str:
    return hashlib.sha256(ascii((_METHOD, about)).encode()).hexdigest()[:32]


def _identity(model: str) -> str:
    """A hub model's revision or a folder's contents. One that is not here is like no other."""
    if not (folder := folder_of(model)):
        return secrets.token_hex()
    if folder != Path(model):
        return folder.name
    digests = {}
    for path in sorted(filter(Path.is_file, folder.iterdir())):
        with suppress(OSError), path.open("rb") as file:
            digests[path.name] = hashlib.file_digest(file, "sha256").hexdigest()
    return _hashed(digests)


@asynccontextmanager
async def open_scorer(folder: Path, scorers: Scorers) -> AsyncIterator[Scorer]:
    places = min(max(1, usable_cores() // _CORES_PER_PROCESS), _MOST_PROCESSES)
    # The models stay loaded while the clips are made, however long that takes.
    bounds = replace(MODEL_BOUNDS, idle_s=math.inf, grace_s=0)
    with closing(Workers("The scoring process", [bounds] * places)) as workers:
        yield await asyncio.to_thread(Scorer, workers, places, folder, scorers)
