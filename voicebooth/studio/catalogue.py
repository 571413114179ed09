"""The models of this studio and the voices of each, for everything that offers a choice."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from voicebooth.core.engine_settings import EngineSettings
from voicebooth.core.people import Person
from voicebooth.facts import language_name
from voicebooth.facts.schema import Preset
from voicebooth.models import Kind, request_type
from voicebooth.runtime.pool import EnginePool
from voicebooth.studio.voices.clip_store import Clip


@dataclass(frozen=True)
class ListedVoice:
    """A person asks for it by `name`, and a form by `value`, which never means another voice."""

    name: str
    value: str
    label: str

    @classmethod
    def saved(cls, clip: Clip) -> "ListedVoice":
        name = str(clip.name)
        return cls(name, clip.id, f"{name} (shared)" if clip.shared else name)


@dataclass(frozen=True)
class ListedModel:
    """A model, a checkpoint or an outside server. The last takes any voice beside `voices`."""

    name: str
    title: str
    kind: Kind
    has_engine: bool
    clones: bool
    voices: list[ListedVoice]

    @property
    def preset(self) -> Preset:
        return self.kind.preset()

    @property
    def settings(self) -> list[str]:
        return [field for field in self.kind.model_fields if field != "text"]


class Catalogue:
    """`saved` are the asker's saved voices, which each model that clones lists after its own."""

    def __init__(self, pool: EnginePool, settings: EngineSettings) -> None:
        self._pool = pool
        self._settings = settings

    def models(self, saved: Sequence[Clip], person: Person) -> list[ListedModel]:
        return [self.model(name, saved) for name in self._pool.names(person)]

    def model(self, name: str, saved: Sequence[Clip] = ()) -> ListedModel:
        kind = request_type(self._pool.preset(name).id)
        return ListedModel(
            name=name,
            title=self._pool.title(name),
            kind=kind,
            has_engine=self._pool.has_engine(name),
            clones=kind.clones(self._settings),
            voices=voices_of(kind, self._settings, saved),
        )


def voices_of(
    kind: Kind, settings: EngineSettings, saved: Sequence[Clip] = ()
) -> list[ListedVoice]:
    own = kind.preset().voices
    several = len({voice.language for voice in own}) > 1
    voices = [
        ListedVoice(
            name=voice.name,
            value=voice.name,
            label=f"{language_name(voice.language)} {voice.label}" if several else voice.label,
        )
        for voice in own
    ]
    cloned = [*map(ListedVoice.saved, saved)] if kind.clones(settings) else []
    if kind.preset().outside:
        # It takes any name for a voice of its own.
        cloned = [replace(voice, name=voice.value) for voice in cloned]
    return voices + cloned
