"""From a line, with its files, to an order that names clips."""

import asyncio
import hashlib
import json
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from voicebooth.core.errors import InvalidInput, NotFound, TooLarge, explain_invalid
from voicebooth.core.limits import MEGABYTE
from voicebooth.core.settings import Settings
from voicebooth.models.request import SpeechRequest, is_blank
from voicebooth.studio.lines.archive import Files
from voicebooth.studio.lines.line import REFERENCE, Line, is_audio_name
from voicebooth.studio.lines.tables import MB
from voicebooth.studio.order import Order
from voicebooth.studio.synthesis.base import ModelFacts, Recording, Synthesizer

_LARGEST_RECORDING_MB = 200


def largest_recording_mb(settings: Settings) -> int:
    return math.ceil(settings.max_upload_mb * MEGABYTE / MB)


def line_from(
    text: str,
    model: str,
    voice: str | None,
    reference: str | os.PathLike[str] | None,
    transcript: str,
    seed: int | None,
    others: Mapping[str, Any],
) -> Line:
    """From the arguments of `say`. Among its `others`, a file may stand for a clip."""
    named = {"voice": voice, REFERENCE: reference and Path(reference), "ref_text": transcript}
    given = {name: value for name, value in named.items() if value}
    for name in given.keys() & others.keys():
        raise InvalidInput(f"`{name}` is given twice. Keep one.")
    given |= others
    settings = {name: _plain(value) for name, value in given.items() if not is_blank(value)}
    recordings = {
        field: str(Path(settings.pop(field)).expanduser().absolute())
        for field in SpeechRequest.clip_fields
        if isinstance(value := settings.get(field), Path) or _names_a_file(value)
    }
    try:
        return Line(
            id="",
            text=text,
            model=model,
            seed=seed,
            transcript=settings.pop("ref_text", ""),
            settings=settings,
            recordings=recordings,
        )
    except ValidationError as error:
        raise explain_invalid(error, "The request") from error


def without_unusable_reference(line: Line, facts: ModelFacts) -> tuple[Line, list[str]]:
    """A list's voices are meant for whichever models can clone them."""
    if not line.reference:
        return line.model_copy(update={"transcript": ""}), []
    if facts.clones:
        transcript = line.transcript if "ref_text" in facts.settings else ""
        return line.model_copy(update={"transcript": transcript}), []
    others = {field: path for field, path in line.recordings.items() if field != REFERENCE}
    warning = f"{facts.title} cannot clone, so it does not speak in the reference's voice."
    return line.model_copy(update={"recordings": others, "transcript": ""}), [warning]


class Orders:
    """Each recording is prepared once, however many lines use it, and removed at the end."""

    def __init__(
        self,
        synthesizer: Synthesizer,
        largest_mb: int = _LARGEST_RECORDING_MB,
        *,
        unmarked: bool = False,
    ) -> None:
        self._unmarked = unmarked
        self.synthesizer = synthesizer
        self.files = Files(largest_mb)
        self._models: dict[str, ModelFacts] = {}
        self._digests: dict[str, str] = {}
        self._recordings: dict[tuple[str, ...], asyncio.Task[Recording]] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._recordings.values():
            task.cancel()
        for made in await asyncio.gather(*self._recordings.values(), return_exceptions=True):
            if isinstance(made, Recording):
                await self.synthesizer.remove_recording(made.clip_id)

    async def model(self, name: str | None) -> ModelFacts:
        if name not in self._models:
            self._models[str(name)] = await self.synthesizer.model(str(name))
        return self._models[str(name)]

    async def digest(self, location: str) -> str:
        if location not in self._digests:
            data = await asyncio.to_thread(self.files.read, location)
            self._digests[location] = hashlib.sha256(data).hexdigest()
        return self._digests[location]

    async def stamp(self, line: Line) -> str:
        """It changes with anything that would change how the line sounds, but not with a path."""
        order = _order(line, {}, (await self.model(line.model)).name, self._unmarked)
        files = {field: await self.digest(path) for field, path in line.recordings.items()}
        given = {name: str(value) for name, value in order.settings.items()}
        behind = await self.synthesizer.stamp(order)
        everything = [order.model, order.text, order.seed, given, files, behind]
        return json.dumps(everything, sort_keys=True)

    async def order(self, line: Line) -> tuple[Order, list[str]]:
        """The order, and notes on what was done to its recordings."""
        facts = await self.model(line.model)
        for field in line.recordings.keys() - set(facts.settings):
            raise InvalidInput(f"{facts.title} does not use `{field}`. Leave it out.", param=field)
        made = {field: await self._recording(line, field, facts) for field in line.recordings}
        clips = {field: recording.clip_id for field, recording in made.items()}
        notes = [note for recording in made.values() for note in recording.notes]
        if REFERENCE in made and "ref_text" in facts.settings:
            # The words went with the clip, which may have been cut.
            line = line.model_copy(update={"transcript": ""})
        return _order(line, clips, facts.name, self._unmarked), notes

    async def _recording(self, line: Line, field: str, facts: ModelFacts) -> Recording:
        location = line.recordings[field]
        words = line.transcript if field == REFERENCE and "ref_text" in facts.settings else ""

        async def add() -> Recording:
            data, label = await asyncio.to_thread(self.files.read, location), Path(location).name
            try:
                return await self.synthesizer.add_recording(
                    data, model=facts.name, field=field, label=label, transcript=words
                )
            except (InvalidInput, NotFound, TooLarge) as error:
                raise type(error)(f"{label}: {error.message}", param=field) from error

        key = (facts.name, field, await self.digest(location), words)
        if key not in self._recordings:
            self._recordings[key] = asyncio.create_task(add())
        return await asyncio.shield(self._recordings[key])


def _order(line: Line, clips: dict[str, str], model: str, unmarked: bool) -> Order:
    settings = line.settings | clips | ({"ref_text": line.transcript} if line.transcript else {})
    try:
        return Order(
            model=model, text=line.text, settings=settings, seed=line.seed, unmarked=unmarked
        )
    except ValidationError as error:
        raise explain_invalid(error, "The request") from error


def _names_a_file(value: object) -> bool:
    """As against a saved voice, whose name may have a dot in it too."""
    return isinstance(value, str) and (is_audio_name(value) or os.path.isfile(value))  # noqa: PTH113


def _plain(value: Any) -> Any:
    """A notebook's vector may be a tuple or an array."""
    value = value.tolist() if hasattr(value, "tolist") else value
    return list(value) if isinstance(value, tuple) else value
