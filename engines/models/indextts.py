"""IndexTTS2 and IndexTTS 2.5: a cloned voice, with an emotion from one of four sources."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

import regex
from pydantic import Field, field_validator, model_validator

from voicebooth.extend import (
    PRONUNCIATION_MARKUP,
    AnyCase,
    Clip,
    InvalidInput,
    Number,
    OmniRequest,
    Whole,
    emotions,
    slider,
    spoken_weights,
    without_none,
)

# Where the makers start `emo_alpha`, for each source.
_STRENGTHS = {"clip": 0.65, "words": 0.6, "vector": 0.65}
_STRONGEST_AXIS = 1.2

_SOURCES = ("emo_audio", "emo_vector", "emotion", "emo_text", "use_emo_text")

# The model's position table for text. The server does not check it, and the engine would crash.
_MOST_TEXT_TOKENS = 600

Axis = Annotated[Number, Field(ge=0, le=_STRONGEST_AXIS)]


def balanced(vector: tuple[float, ...]) -> tuple[float, ...]:
    """Weight and limit a vector as the makers' page does. The server does neither."""
    facts = emotions()
    weighted = [value * weight for value, weight in zip(vector, facts.axes.values(), strict=True)]
    scale = facts.largest_sum / max(sum(weighted), facts.largest_sum)
    return tuple(value * scale for value in weighted)


class IndexTTS2Request(OmniRequest):
    model = "indextts-2"
    context_tokens = 2560
    template_tokens = 40
    has_emotion_strength = True
    strengths: ClassVar = _STRENGTHS
    strongest_axis: ClassVar = _STRONGEST_AXIS

    ref_audio: Clip
    emo_audio: Clip | None = None
    emo_vector: tuple[Axis, ...] | None = Field(None, min_length=8, max_length=8)
    emotion: Annotated[str, AnyCase] | None = None
    emo_text: str | None = Field(None, max_length=600)
    use_emo_text: bool | None = None
    emo_alpha: Number | None = Field(None, ge=0, le=1, json_schema_extra=slider(0, 1, 0.05))
    # Ours, not the server's: the strength of every `[emotion]` tag, and of a vector that has no
    # `emo_alpha`. Unlike that, it can stand beside any source, so one value serves a whole list.
    vector_alpha: Number = Field(
        _STRENGTHS["vector"], ge=0, le=1, json_schema_extra=slider(0, 1, 0.05)
    )
    use_random: bool = False
    # Ours, not the server's: off, the vector is sent exactly as given.
    balance_emotion: bool = True
    temperature: Number = Field(0.8, ge=0, le=2, json_schema_extra=slider(0, 2, 0.05))
    top_p: Number = Field(0.8, gt=0, le=1, json_schema_extra=slider(0.05, 1, 0.05))
    top_k: Whole = Field(30, ge=-1, le=10_000, json_schema_extra=slider(0, 100, 1))

    @classmethod
    def instructed_by(cls, fields: Mapping[str, Any]) -> str | None:
        return None if fields.keys() & set(_SOURCES) else "emo_text"

    @classmethod
    def with_emotion(cls, fields: Mapping[str, Any], emotion: str) -> dict[str, Any]:
        others = {name: fields[name] for name in fields.keys() - {*_SOURCES, "emo_alpha"}}
        return others | {"emotion": emotion}

    @classmethod
    def directed(
        cls, fields: Mapping[str, Any], emotion: str, is_described: bool, strength: float | None
    ) -> dict[str, Any]:
        directed = cls.with_emotion(fields, emotion) | {"emo_alpha": strength}
        if (is_described or " " in emotion) and emotion.lower() not in emotions().presets:
            directed["emo_text"] = directed.pop("emotion")
        return directed

    @property
    def sent_vector(self) -> tuple[float, ...] | None:
        vector = emotions().vector(self.emotion) if self.emotion else self.emo_vector
        return balanced(vector) if vector and self.balance_emotion else vector

    @property
    def prompt_tokens(self) -> int:
        # Digits and symbols become words before they become tokens.
        text = self._budgeted_text
        sizes = (len(character.encode()) for character in text)
        return self.template_tokens + sum(map(max, sizes, spoken_weights(text)))

    @property
    def token_room(self) -> int:
        return super().token_room if self.prompt_tokens <= _MOST_TEXT_TOKENS else 0

    @property
    def _described(self) -> bool:
        return bool(self.emo_text or self.use_emo_text)

    def _emotion_params(self) -> dict[str, Any]:
        params: dict[str, Any]
        if self._described:
            params = {"use_emo_text": True, "emo_text": self.emo_text}
            strength = _STRENGTHS["words"]
        elif vector := self.sent_vector:
            params, strength = {"emo_vector": list(vector)}, self.vector_alpha
        elif self.emo_audio:
            params, strength = {"emo_audio": self.emo_audio.data_url}, _STRENGTHS["clip"]
        else:
            return {}
        params["emo_alpha"] = strength if self.emo_alpha is None else self.emo_alpha
        return without_none(params | {"use_random": self.use_random or None})

    def _extra_params(self) -> dict[str, Any]:
        return self.model_dump(include={"temperature", "top_p", "top_k"}) | self._emotion_params()

    def own_fields(self) -> dict[str, Any]:
        return {"ref_audio": self.ref_audio.data_url, "extra_params": self._extra_params()}

    @model_validator(mode="before")
    @classmethod
    def _has_a_clip(cls, fields: dict[str, Any]) -> dict[str, Any]:
        if "ref_audio" not in fields:
            raise InvalidInput(
                f"{cls.preset().title} needs a voice to clone (`ref_audio`). "
                "Give it a clip or choose a saved voice.",
                param="ref_audio",
            )
        return fields

    @field_validator("emo_vector", mode="before")
    @classmethod
    def _from_commas(cls, value: object) -> object:
        return (
            regex.split(r"\s*[,;\s]\s*", value.strip("[]() ")) if isinstance(value, str) else value
        )

    @field_validator("emotion")
    @classmethod
    def _known_emotion(cls, name: str) -> str:
        if name not in emotions().presets:
            raise ValueError(f"{name!r} is not one of {', '.join(emotions().presets)}")
        return name

    @model_validator(mode="after")
    def _nothing_is_ignored(self) -> Self:
        sources = [name for name in _SOURCES if getattr(self, name)]
        if self.emo_text and self.use_emo_text:
            sources.remove("use_emo_text")
        if len(sources) > 1:
            raise InvalidInput(
                f"`{sources[0]}` and `{sources[1]}` both set the emotion, and the model would "
                "ignore one. Keep only one.",
                param=sources[1],
            )
        has_vector = bool(self.emo_vector or self.emotion)
        unused = {
            "emo_text": self.emo_text and self.use_emo_text is False,
            "emo_alpha": self.emo_alpha is not None and not sources,
            "use_random": self.use_random and not (has_vector or self._described),
            "balance_emotion": not self.balance_emotion and not has_vector,
        }
        if name := next((name for name, ignored in unused.items() if ignored), None):
            raise InvalidInput(
                f"`{name}` would be ignored with this source of emotion. Leave it out.", param=name
            )
        return self


class IndexTTS25Request(IndexTTS2Request):
    model = "indextts-2.5"

    speed: Number = Field(1.0, ge=0.5, le=2, json_schema_extra=slider(0.5, 2, 0.05))
    lang: Annotated[Literal["zh", "en", "ja", "es", "ar", "zhen"], AnyCase] | None = None
    text_normalization: bool = True

    @property
    def pace(self) -> float:
        return self.speed

    @property
    def language(self) -> str | None:
        return self.lang

    @property
    def spells(self) -> bool:
        return super().spells and self.text_normalization

    @property
    def detects_language(self) -> bool:
        return not self.lang

    def _extra_params(self) -> dict[str, Any]:
        sent = self.sent
        # The server's normalisation destroys markup. For Spanish it does nothing or, where NeMo's
        # grammars are installed, halts the whole server for minutes on every request.
        unsafe = sent.language == "es" or PRONUNCIATION_MARKUP.search(sent.text)
        return super()._extra_params() | {
            "lang": sent.language,
            "text_normalization": self.text_normalization and not (self.spells or unsafe),
        }

    def own_fields(self) -> dict[str, Any]:
        return super().own_fields() | {"speed": self.speed}
