"""Under OpenAI's model names, a model does what it can of a request, and the rest is left out.

Whoever asks by such a name does not know which model answers, and an agent that is refused one
sentence drops its whole reply.
"""

import re
from dataclasses import dataclass, field
from typing import Any

import regex

from voicebooth.core.errors import InvalidInput
from voicebooth.core.people import Person
from voicebooth.models import Kind, request_types
from voicebooth.studio.order import Order
from voicebooth.studio.script.advice import UnreadableWriting, without_sentences_in
from voicebooth.studio.script.reading import NothingToSay
from voicebooth.studio.script.tags import TAG
from voicebooth.studio.studio import Studio
from voicebooth.studio.takes.job import Job

_OPENAI_SPEEDS = (0.25, 4)
_NOT_LATIN = regex.compile(r"[^\P{L}\p{Latin}]")


@dataclass
class Concessions:
    """What was not done as it was asked: the fields that went, and each change in words."""

    left_out: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Leniency:
    def __init__(self, studio: Studio, person: Person, kind: Kind, made: Concessions) -> None:
        self._studio = studio
        self._person = person
        self._kind = kind
        self._title = kind.preset().title
        self._made = made

    def fit(self, given: dict[str, Any]) -> dict[str, Any]:
        """The settings that this model can use. What no model knows stays, and is refused."""
        settings = dict(given)
        if "instructions" in settings:
            self._fit_instructions(settings)
        if "speed" in settings:
            self._fit_speed(settings)
        for name in [name for name in settings if self._is_only_for_others(name)]:
            self._leave_out(settings, name)
        return settings

    def allows(self, voice: str) -> bool:
        """All but a voice that exists and that this model cannot speak with, which is left out."""
        if is_anothers := self._is_anothers(voice):
            self._note("voice", f"the voice “{voice}”")
        return not is_anothers

    def concede_alias(self, alias: str) -> None:
        """The voice that it stands for is not named, since it may be private."""
        self._note("voice", f"the voice that “{alias}” stands for")

    def seed(self, seed: int | None) -> int | None:
        if seed is None or self._kind.accepts("seed"):
            return seed
        self._note("seed", "`seed`")
        return None

    def start(self, order: Order, *, keep: bool) -> Job:
        """Begin a take, without the text's tags if they cannot be followed."""
        try:
            return self._start(order, keep)
        except (NothingToSay, UnreadableWriting):
            raise
        except InvalidInput as error:
            if (text := TAG.sub(_untagged, order.text)) == order.text:
                raise
            self._made.warnings.append(f"{error.reason} The text's tags were left out.")
        return self._start(order.model_copy(update={"text": text}), keep)

    def _start(self, order: Order, keep: bool) -> Job:
        """A few foreign words are no cause for refusal, but a sentence of them would be noise."""
        if not order.text.isascii() and _NOT_LATIN.search(order.text):
            script = self._studio.check(self._person, order)
            # A voice that a tag names may well speak that language.
            if script.foreign and not any(voice for voice, _ in script.switches):
                text = without_sentences_in(order.text, script.foreign)
                if text != order.text:
                    names = " or ".join(writing.name for writing in script.foreign)
                    self._made.warnings.append(f"The sentences in {names} were left out.")
                    order = order.model_copy(update={"text": text})
        return self._studio.start(self._person, order, keep=keep)

    def _fit_instructions(self, settings: dict[str, Any]) -> None:
        if not (name := self._kind.instructed_by(settings)):
            self._leave_out(settings, "instructions")
            return
        words = settings.pop("instructions")
        if (most := self._limit(name, "max_length")) and len(words.encode()) > most:
            # In bytes, which is how a prompt's room is counted.
            start = words.encode()[: int(most)].decode(errors="ignore")
            words = start.rpartition(" ")[0] or start
            self._made.warnings.append(
                f"{self._title} was given only the first {len(words)} characters of `instructions`."
            )
        settings[name] = words

    def _fit_speed(self, settings: dict[str, Any]) -> None:
        asked, (slowest, fastest) = settings["speed"], _OPENAI_SPEEDS
        if not slowest <= asked <= fastest:
            raise InvalidInput(f"`speed` goes from {slowest:g} to {fastest:g}.", param="speed")
        if not self._kind.accepts("speed"):
            return
        low, high = self._limit("speed", "ge") or slowest, self._limit("speed", "le") or fastest
        settings["speed"] = speed = min(max(asked, low), high)
        if speed != asked:
            self._made.warnings.append(f"{self._title} spoke at a `speed` of {speed:g}, its limit.")

    def _limit(self, name: str, bound: str) -> float | None:
        rules = self._kind.model_fields[name].metadata
        return next((getattr(rule, bound) for rule in rules if hasattr(rule, bound)), None)

    def _is_anothers(self, voice: str) -> bool:
        if self._kind.preset_voice(voice):
            return False
        if self._studio.voices.store.find(self._person, voice):
            return not self._kind.clones(self._studio.settings)
        return any(kind.preset_voice(voice) for kind in request_types().values())

    def _is_only_for_others(self, name: str) -> bool:
        if name == "ref_audio":
            return not self._kind.clones(self._studio.settings)
        is_known = any(kind.accepts(name) for kind in request_types().values())
        return is_known and not self._kind.accepts(name)

    def _leave_out(self, settings: dict[str, Any], name: str) -> None:
        del settings[name]
        self._note(name, f"`{name}`")

    def _note(self, name: str, what: str) -> None:
        self._made.left_out.append(name)
        self._made.warnings.append(f"{self._title} cannot use {what} here, so it was left out.")


def _untagged(tag: re.Match[str]) -> str:
    """A bracket that is never closed began no tag, and the words after it are kept."""
    return " " if tag[3] else tag[0][1:]
