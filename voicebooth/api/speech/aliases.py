"""What the names that other tools know, such as `tts-1` and `alloy`, stand for here."""

import re

from voicebooth.core.errors import InvalidInput
from voicebooth.core.pairs import read_pairs
from voicebooth.core.people import Person
from voicebooth.facts import all_presets, example_voices
from voicebooth.models.request import SpeechRequest
from voicebooth.studio.studio import Studio

OPENAI_MODELS = ("tts-1", "tts-1-hd", "gpt-4o-mini-tts")
OPENAI_VOICES = (
    *("alloy", "ash", "ballad", "coral", "echo", "fable", "nova"),
    *("onyx", "sage", "shimmer", "verse", "marin", "cedar"),
)
DEFAULT_VOICE = "default"
# As in `gpt-4o-mini-tts-2025-12-15` and `tts-1-1106`.
_DATE = re.compile(r"-[0-9]{4}(-[0-9]{2}-[0-9]{2})?$")


class Aliases:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        settings, pool = studio.settings, studio.pool
        built_in = next(preset.id for preset in all_presets().values() if not preset.launch)
        given = read_pairs(settings.model_aliases, "VOICEBOOTH_MODEL_ALIASES", "ALIAS=MODEL")
        self.models = dict.fromkeys(OPENAI_MODELS, built_in)
        self.models |= {alias: pool.resolve(name) for alias, name in given}
        for alias in self.models.keys() & set(pool.names()):
            raise InvalidInput(
                f"{alias} is a model's own name, so it cannot be an alias. If you named a "
                "checkpoint or an outside server so, give it another name."
            )
        self._hub_ids = {preset.hub_id.lower(): preset.id for preset in all_presets().values()}
        self._voices = read_pairs(settings.voice_aliases, "VOICEBOOTH_VOICE_ALIASES", "ALIAS=VOICE")
        attached = (name for name, _ in read_pairs(settings.engine, "--engine", "MODEL=URL"))
        chosen = [*settings.pinned, *settings.models, *attached, built_in, *self.models.values()]
        names = (pool.resolve(item.partition(",")[0]) for item in chosen)
        # An outside server may cost money, so it speaks only when it is named.
        self._started = [name for name in dict.fromkeys(names) if not pool.preset(name).outside]

    def models_for(self, person: Person) -> dict[str, str]:
        """The aliases of the models that this person can use."""
        usable = self._studio.pool.names(person)
        return {alias: name for alias, name in self.models.items() if name in usable}

    def model(self, name: str | None, person: Person) -> str:
        """With no name, as vLLM-Omni's clients ask, the first that the app was started with."""
        key = (name or self._started[0]).strip().lower()
        if key not in self.models and self.is_openais(key):
            key = _DATE.sub("", key)
        meant = self.models_for(person).get(key) or self._hub_ids.get(key) or key
        return self._studio.pool.resolve(meant, person)

    def substitutes(self, model: str, voice: str | None) -> list[tuple[str, str | None]]:
        """Who else may speak: the alias's other voices, then the models that the owner chose."""
        voices = self._candidates((voice or DEFAULT_VOICE).strip().lower())
        models = filter(self._studio.pool.has_engine, self._started)
        pairs = [*((model, name) for name in voices), *((name, voice) for name in models)]
        return [pair for pair in pairs if pair != (model, voice)]

    def is_openais(self, model: str | None) -> bool:
        key = (model or "").strip().lower()
        return _DATE.sub("", key) in OPENAI_MODELS and key not in self._studio.pool.names()

    def voice(self, person: Person, kind: type[SpeechRequest], name: str | None) -> str | None:
        """The voice to ask the studio for. `None` leaves the choice to the model."""
        key = (name or DEFAULT_VOICE).strip().lower()
        if not self.is_alias(key) or (kind.preset().outside and key in OPENAI_VOICES):
            return name
        candidates = self._candidates(key)
        for candidate in candidates:
            if self._can_use(person, kind, candidate):
                return candidate
        if key in OPENAI_VOICES:
            return _stand_in(kind, OPENAI_VOICES.index(key))
        if key != DEFAULT_VOICE:
            return candidates[-1]
        needs_clip = kind.needs_clip()
        return _stand_in(kind, 0) if needs_clip and name else None

    def is_alias(self, voice: str) -> bool:
        key = voice.strip().lower()
        return key in (*OPENAI_VOICES, DEFAULT_VOICE) or any(key == a for a, _ in self._voices)

    def falls_short(self, person: Person, kind: type[SpeechRequest], voice: str) -> bool:
        """Whether the owner gave this name to voices, none of which can be used here."""
        key = voice.strip().lower()
        is_given = any(key == alias for alias, _ in self._voices)
        return is_given and not any(self._can_use(person, kind, v) for v in self._candidates(key))

    def _candidates(self, key: str) -> list[str]:
        given = [voice for alias, voice in self._voices if alias == key]
        return given if key == DEFAULT_VOICE else [key, *given]

    def _can_use(self, person: Person, kind: type[SpeechRequest], voice: str) -> bool:
        if kind.preset_voice(voice):
            return True
        studio = self._studio
        return kind.clones(studio.settings) and bool(studio.voices.store.find(person, voice))


def _stand_in(kind: type[SpeechRequest], number: int) -> str | None:
    """Where a voice can be chosen, a name keeps to one, since tools send a text piece by piece."""
    own = kind.preset().voices
    names = [voice.name for voice in own if voice.language == own[0].language]
    if not names and kind.accepts("ref_audio"):
        names = list(example_voices())
    return names[number % len(names)] if names else None
