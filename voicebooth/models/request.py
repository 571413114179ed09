"""What the requests of all models have in common."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    InstanceOf,
    PrivateAttr,
    ValidationError,
    model_validator,
)

from voicebooth.core.audio import Audio
from voicebooth.core.engine_settings import EngineSettings
from voicebooth.core.errors import InvalidInput, explain_invalid
from voicebooth.core.text import expected_duration_s, spoken_length
from voicebooth.facts import all_presets, get_preset
from voicebooth.facts.schema import Preset
from voicebooth.reading.language import Languages
from voicebooth.reading.pronunciations import Pronunciations
from voicebooth.reading.stage import Reading, read

# The largest whole number that survives JavaScript.
MAX_SEED = 2**53 - 1

# A cap leaves room for a slow, expressive reading, and still ends a model that runs on.
_CAP_FACTOR = 2.5
_CAP_MARGIN_S = 4
# The engines divide by some settings in 32 bits, and Breeze's dies when that overflows.
_LEAST_ABOVE_ZERO = 1e-6


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _lowered(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _not_a_switch(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("it should be a number")
    return value


Number = Annotated[float, BeforeValidator(_not_a_switch)]
Whole = Annotated[int, BeforeValidator(_not_a_switch)]
# For a name from a fixed list, however it was typed.
AnyCase = BeforeValidator(_lowered)
# Never a string: the server would open a path or URL.
Clip = InstanceOf[Audio]


def slider(low: float, high: float, step: float) -> dict[str, Any]:
    """The useful part of a setting's range, for a field's `json_schema_extra`."""
    return {"slider": {"low": low, "high": high, "step": step}}


class SpeechRequest(BaseModel):
    """One segment for one model. Fields carry the server's names, and no other is accepted."""

    # With a length to check, pydantic also refuses a string that is not valid Unicode.
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, str_max_length=1_000_000
    )

    model: ClassVar[str]
    # The fields that hold audio. Above this layer they hold the id of a stored clip.
    clip_fields: ClassVar[tuple[str, ...]] = ("ref_audio", "emo_audio")
    # Whether the same seed gives the same take.
    repeatable: ClassVar[bool] = False
    # Whether a clip is of no use without its words. A model may take `ref_text` and not need it.
    needs_transcript: ClassVar[bool] = False
    # Whether `directed` uses an emotion's strength.
    has_emotion_strength: ClassVar[bool] = False
    # The fields that say who speaks.
    voice_fields: ClassVar[tuple[str, ...]] = ("voice", "ref_audio", "ref_text")
    # Those that make a voice up when there is no clip, and so go when another voice is chosen.
    design_fields: ClassVar[tuple[str, ...]] = ()

    text: str
    # Ours, not the server's. `spell` has numbers spelt out for any model, and `off` sends the text
    # as it was typed.
    reading: Annotated[Literal["auto", "spell", "off"], AnyCase] = "auto"

    _sent: Reading | None = PrivateAttr(None)

    @classmethod
    def preset(cls) -> Preset:
        return get_preset(cls.model)

    @classmethod
    def parse(cls, fields: Mapping[str, Any], settings: EngineSettings | None = None) -> Self:
        """Build a request or raise `InvalidInput`. A blank field counts as left out."""
        given = {
            name: value for name, value in fields.items() if name == "text" or not is_blank(value)
        }
        try:
            return cls.model_validate(given, context=settings or EngineSettings())
        except ValidationError as error:
            raise explain_invalid(error, cls.preset().title) from error

    @classmethod
    def accepts(cls, field: str) -> bool:
        return field in cls.model_fields

    @classmethod
    def instructed_by(cls, fields: Mapping[str, Any]) -> str | None:
        """The field that takes OpenAI's `instructions` beside these other fields, if one does."""
        return "instructions" if cls.accepts("instructions") else None

    @classmethod
    def draws_seed(cls) -> bool:
        """Whether a request that was given no seed is sent a drawn one."""
        return cls.accepts("seed")

    @classmethod
    def needs_clip(cls) -> bool:
        return cls.accepts("ref_audio") and cls.model_fields["ref_audio"].is_required()

    @classmethod
    def clones(cls, settings: EngineSettings) -> bool:
        return cls.accepts("ref_audio")

    @classmethod
    def switches_emotion(cls) -> bool:
        return any(
            "with_emotion" in vars(kind) for kind in cls.__mro__ if kind is not SpeechRequest
        )

    @classmethod
    def without_voice(cls, fields: Mapping[str, Any]) -> dict[str, Any]:
        """What is kept when another voice takes over."""
        dropped = cls.voice_fields + (() if "ref_audio" in fields else cls.design_fields)
        return {name: value for name, value in fields.items() if name not in dropped}

    @classmethod
    def disagreement(cls) -> str | None:
        """What this class and its preset say differently, if anything."""
        if not (preset := all_presets().get(cls.model)):
            return f"there is no preset with the id {cls.model!r} in presets/models/"
        if any(map(cls.accepts, cls.clip_fields)) != bool(preset.reference):
            return "a model takes a clip if, and only if, its preset has `reference`"
        if preset.voices and not cls.accepts("voice"):
            return "the preset lists `voices`, and the class has no field `voice`"
        if cls.needs_transcript and not cls.accepts("ref_text"):
            return "it needs a transcript, and has no field `ref_text`"
        modes = preset.launch.modes.values() if preset.launch else ()
        used = {
            name
            for settings in (*modes, *(e.settings for e in preset.examples))
            for name in settings
        }
        if unknown := sorted(used - cls.model_fields.keys()):
            return f"an example or a mode sets `{unknown[0]}`, which is not one of its fields"
        return None

    @classmethod
    def with_emotion(cls, fields: Mapping[str, Any], emotion: str) -> dict[str, Any]:
        """The fields for a segment marked `[emotion NAME]`. They include its `text`."""
        raise InvalidInput(
            f"{cls.preset().title} cannot switch emotion, so remove [emotion {emotion}].",
            param="text",
        )

    @classmethod
    def directed(
        cls, fields: Mapping[str, Any], emotion: str, is_described: bool, strength: float | None
    ) -> dict[str, Any]:
        """`with_emotion`, for a model that tells a description from a name, or has strengths."""
        return cls.with_emotion(fields, emotion)

    @classmethod
    def preset_voice(cls, name: str) -> str | None:
        """The model's own spelling of `name`, if that is one of the model's own voices."""
        names = (voice.name for voice in cls.preset().voices)
        return next((known for known in names if known.lower() == name.lower()), None)

    @property
    def languages(self) -> tuple[str, ...]:
        return self.preset().languages

    @property
    def language(self) -> str | None:
        """The language that the settings give the text, if they do."""
        voice = getattr(self, "voice", None)
        return next((known.language for known in self.preset().voices if known.name == voice), None)

    @property
    def spells(self) -> bool:
        """Whether numbers, symbols and abbreviations are sent as words."""
        return self.reading == "spell" or (self.reading == "auto" and self.preset().reading.spell)

    @property
    def detects_language(self) -> bool:
        """Whether what is sent depends on a language that only the text can tell."""
        return self.spells and not self.language

    @property
    def sent(self) -> Reading:
        """What the model gets in place of `text`."""
        return self._sent or self.read(None, Pronunciations())

    def read(self, detected: str | None, listed: Pronunciations) -> Reading:
        """`detected` is the language that the whole text gives this segment, if that is known."""
        language = self.language
        foreign = None if detected in (*self.languages, "zhen") else detected
        if self.detects_language:
            language = (not foreign and detected) or Languages(self.text, self.languages).main
        if self.reading == "off":
            return Reading(self.text, language)
        return read(self.text, self.preset(), language, listed, spell=self.spells, foreign=foreign)

    def sending(self, reading: Reading) -> Self:
        """This request with what it is to send, which must fit the model as the text must."""
        request = self.model_copy()
        request._sent = reading
        request._check_sent()
        return request

    @property
    def has_clip(self) -> bool:
        return any(getattr(self, field, None) for field in self.clip_fields)

    @property
    def weight(self) -> int:
        """How many of the engine's parallel places the request takes."""
        return 1

    @property
    def pace(self) -> float:
        """The speaking speed asked for, where 1 is normal."""
        return 1.0

    @property
    def invents_voice(self) -> bool:
        """Whether each request draws a new voice, which later segments must be cloned from."""
        return False

    def cloned_from(self, clip: Audio, transcript: str) -> Self:
        """This request in the voice of `clip`. Only a request that invents its voice has to."""
        return self

    def _check_sent(self) -> None:
        title = self.preset().title
        if not self.sent.text:
            raise InvalidInput(f"{title} can read nothing in “{self.text[:60]}”.", param="text")
        if spoken_length(self.sent.text) > self.preset().longest_request:
            raise InvalidInput(
                f"“{self.text[:60]}” takes too long to say for one request to {title}. "
                "Split it into shorter sentences.",
                param="text",
            )

    @model_validator(mode="after")
    def _text_and_clips_fit(self) -> Self:
        preset = self.preset()
        if not self.text.strip():
            raise InvalidInput("There is no text. Type something to say.", param="text")
        if spoken_length(self.text) > preset.longest_request:
            raise InvalidInput(
                f"One request to {preset.title} holds about {preset.longest_request} letters. "
                "Split the text into segments.",
                param="text",
            )
        for field in self.clip_fields:
            clip, limits = getattr(self, field, None), preset.reference
            if clip and limits and not limits.shortest_s <= clip.duration_s <= limits.longest_s:
                raise InvalidInput(
                    f"This clip lasts {clip.duration_s:.1f} s. {preset.title} takes "
                    f"{limits.shortest_s:g} to {limits.longest_s:g} s; 5 to 15 s works best.",
                    param=field,
                )
        return self


class OmniRequest(SpeechRequest):
    """A request that goes to vLLM-Omni."""

    repeatable = True
    # What the prompt and the audio share, and the most that the server's template takes of it.
    context_tokens: ClassVar[int]
    template_tokens: ClassVar[int] = 64

    seed: Whole = Field(ge=0, le=MAX_SEED)
    # After a single token IndexTTS has nothing for its second stage, and the request hangs.
    max_new_tokens: Whole | None = Field(None, ge=2)

    @classmethod
    def disagreement(cls) -> str | None:
        if fault := super().disagreement():
            return fault
        if hasattr(cls, "_own_fields"):
            return "its settings would not be sent, because `_own_fields` is called `own_fields`"
        if not hasattr(cls, "context_tokens"):
            return "the class does not set `context_tokens`"
        needed = ("launch", "samples_per_token", "max_tokens")
        missing = next((name for name in needed if not getattr(cls.preset(), name)), None)
        return missing and f"a model that vLLM-Omni serves needs `{missing}` in its preset"

    @property
    def prompt_tokens(self) -> int:
        """The most that the prompt can take. With no tokenizer, count a token for every byte."""
        sent = self._sent.text if self._sent else ""
        return self.template_tokens + max(len(self.text.encode()), len(sent.encode()))

    @property
    def token_room(self) -> int:
        """The most audio tokens that are sure to fit the model's context."""
        return min(self.preset().max_tokens or 0, self.context_tokens - self.prompt_tokens)

    @property
    def token_cap(self) -> int:
        """Always sent, so that reaching it proves a cut-off."""
        if self.max_new_tokens:
            return self.max_new_tokens
        allowed_s = _CAP_FACTOR * expected_duration_s(self._budgeted_text) + _CAP_MARGIN_S
        return min(self._tokens_in(allowed_s), self.token_room)

    def body(self) -> dict[str, Any]:
        """The JSON for `POST /v1/audio/speech`."""
        common = {
            "input": self.sent.text,
            "seed": self.seed,
            "max_new_tokens": self.token_cap,
            "stream_format": "sse",
            "response_format": "pcm",
        }
        body = without_none(common | self.own_fields())
        if numbers := body.get("extra_params"):
            body["extra_params"] = {name: _not_tiny(value) for name, value in numbers.items()}
        return body

    def own_fields(self) -> dict[str, Any]:
        """The model's own part of the body. A value of None is left out."""
        return {}

    @property
    def _budgeted_text(self) -> str:
        if not self._sent or self._sent.text == self.text:
            return self.text
        return max(self.text, self._sent.text, key=spoken_length)

    def _tokens_in(self, duration_s: float) -> int:
        preset = self.preset()
        return math.ceil(duration_s * preset.rate_hz / (preset.samples_per_token or 1))

    def _no_room(self) -> InvalidInput:
        return InvalidInput(
            f"This text leaves {self.preset().title} no room to speak. Split it into shorter "
            "sentences, and remove symbols that are not meant to be read out.",
            param="text",
        )

    @model_validator(mode="after")
    def _audio_fits(self) -> Self:
        self._check_room()
        return self

    def _check_sent(self) -> None:
        super()._check_sent()
        self._check_room()

    def _check_room(self) -> None:
        if self.token_room < self._tokens_in(expected_duration_s(self._budgeted_text)):
            raise self._no_room()
        if self.max_new_tokens and self.max_new_tokens > self.token_room:
            raise InvalidInput(
                f"`max_new_tokens` can be {self.token_room} at most for this request to "
                f"{self.preset().title}.",
                param="max_new_tokens",
            )


def _not_tiny(value: object) -> object:
    is_tiny = isinstance(value, float) and 0 < value < _LEAST_ABOVE_ZERO
    return _LEAST_ABOVE_ZERO if is_tiny else value


def without_none(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
