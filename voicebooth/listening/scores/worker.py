"""What a scoring process does with one clip. Each model is loaded when it is first needed."""

import io
import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import regex

from voicebooth.core.audio import Audio
from voicebooth.core.errors import EngineUnavailable, InvalidInput, VoiceboothError
from voicebooth.listening.limits import MAX_CLIP_S
from voicebooth.listening.scores.delivery import delivery_of
from voicebooth.listening.scores.models import (
    RATE_HZ,
    DistillMos,
    HubSpeakerModel,
    Resemblyzer,
    Vector,
)
from voicebooth.reading.language import detect_language
from voicebooth.studio.audio.decode import decode_recording
from voicebooth.studio.audio.loudness import amplified
from voicebooth.studio.audio.voice_activity import Speech, frames_of
from voicebooth.studio.checks import check_segment
from voicebooth.studio.checks.transcribe import joined_transcripts, windows_of
from voicebooth.studio.checks.whisper_worker import load_whisper, prepare_for_models

if TYPE_CHECKING:
    from lingua import LanguageDetector

Kind = Literal["heard", "likeness", "quality", "delivery", "checks"]

# Every clip is scored at this level, so that a louder one gains nothing.
_SPEECH_DBFS = -28
_SILENT_DB = -70
_KEPT_AROUND_SPEECH = 5
_LONGEST_RECORDING_S = 1800
_SURE_OF_LANGUAGE, _PLAUSIBLE = 0.7, 0.3


@dataclass(frozen=True)
class Question:
    """`model` is a hub id or a folder, where the user chooses it.

    `context` is more of the list's text, from which the scorer tells a line's `language`.
    """

    kind: Kind
    model: str = ""
    text: str = ""
    reference: bytes = b""
    context: str = ""
    language: str | None = None


def load(questions: list[Question]) -> None:
    for question in questions:
        _model(question.kind, question.model)


def answer(clip: bytes, questions: list[Question]) -> list[Any]:
    audio = _decoded(clip)
    level = _levelled(audio)
    return [_answer(audio, level, question) for question in questions]


def opening_of(clip: bytes) -> Audio:
    """As much as a report plays."""
    audio = _decoded(clip)
    return Audio(audio.samples[: MAX_CLIP_S * audio.rate_hz], audio.rate_hz)


def _decoded(clip: bytes) -> Audio:
    return decode_recording(io.BytesIO(clip), longest_s=_LONGEST_RECORDING_S, rate_hz=None)


def _answer(audio: Audio, level: Audio | None, question: Question) -> Any:
    model = _model(question.kind, question.model)
    match question.kind:
        case "checks":
            findings = check_segment(audio, question.text, cut_off=False)
            return {"duration_s": audio.duration_s, "findings": [*map(asdict, findings)]}
        case "heard":
            windows, language = windows_of(level) if level else (), question.language
            return joined_transcripts([model.transcribe(w.pcm16(), language) for w in windows])
        case "delivery":
            return delivery_of(level, question.text) if level else {}
        case "quality":
            return float(_mean(model, level)) if level else 1.0
        case "likeness":
            target = _reference_vector(question.model, question.reference)
            return float(_voice_in(level, question.model) @ target) if level else 0.0


@cache
def _model(kind: Kind, name: str) -> Any:
    loaders: dict[Kind, Callable[[], object]] = {
        "checks": object,
        "delivery": object,
        "heard": lambda: load_whisper(name),
        "likeness": lambda: HubSpeakerModel(name) if name else Resemblyzer(),
        "quality": DistillMos,
    }
    prepare_for_models()
    try:
        return loaders[kind]()
    except VoiceboothError:
        raise
    except Exception as error:
        reason = (str(error).strip() or type(error).__name__).splitlines()[0][:300]
        raise EngineUnavailable(
            f"The scoring model {name or f'for {kind}'} could not be loaded: {reason.rstrip('.')}.",
            advice="Check its name. Its first use needs a connection to Hugging Face." * bool(name),
        ) from None


@lru_cache(maxsize=4)
def _reference_vector(model: str, recording: bytes) -> Vector:
    try:
        audio = decode_recording(io.BytesIO(recording), longest_s=_LONGEST_RECORDING_S)
    except VoiceboothError as error:
        raise InvalidInput(f"Its reference cannot be used. {error.message}") from None
    if not (level := _levelled(audio)):
        raise InvalidInput("Its reference is silent, so there is no voice to compare it with.")
    return _voice_in(level, model)


def _voice_in(audio: Audio, model: str) -> Vector:
    vector: Vector = _mean(_model("likeness", model), _speech_in(audio))
    return vector / np.float32(np.linalg.norm(vector) + 1e-12)


def _mean(model: Callable[[Audio], Any], audio: Audio) -> Any:
    """Over equal pieces, since a model's memory grows with what it hears at once."""
    pieces = np.array_split(audio.samples, math.ceil(audio.duration_s / MAX_CLIP_S) or 1)
    return np.mean([model(Audio(piece, audio.rate_hz)) for piece in pieces], axis=0)


def _levelled(audio: Audio) -> Audio | None:
    """At the scorers' rate and level. None for silence."""
    audio = audio.resampled(RATE_HZ)
    speech = Speech.find(audio)
    if speech.loud_db < _SILENT_DB or not speech.active.any():
        return None
    level_db = 10 * np.log10(np.mean(10 ** (speech.levels_db[speech.active] / 10)))
    return amplified(audio, _SPEECH_DBFS - float(level_db))


def _speech_in(audio: Audio) -> Audio:
    """Without its long silences, which sound alike for every speaker."""
    active = Speech.find(audio).active
    near = np.convolve(active, np.ones(2 * _KEPT_AROUND_SPEECH + 1))[_KEPT_AROUND_SPEECH:] > 0
    return Audio(frames_of(audio)[near[: len(active)]].reshape(-1), audio.rate_hz)


def language_of(text: str, context: str) -> str | None:
    """Whisper is told where the text makes it plain, since a short clip can mislead it."""
    if regex.search(r"[\p{Han}\p{Hiragana}\p{Katakana}]", text):
        return detect_language(text)
    own, usual = _chances(text), _chances(context)
    likely = [code for code, chance in usual.items() if chance > _SURE_OF_LANGUAGE]
    # One line's letters can mislead too, so they only confirm the list's language.
    return next((code for code in likely if own[code] > _PLAUSIBLE * max(own.values())), None)


@lru_cache(maxsize=8)
def _chances(text: str) -> dict[str, float]:
    found = _latin_detector().compute_language_confidence_values(text)
    return {each.language.iso_code_639_1.name.lower(): each.value for each in found}


@cache
def _latin_detector() -> "LanguageDetector":
    from lingua import LanguageDetectorBuilder

    builder = LanguageDetectorBuilder.from_all_languages_with_latin_script()
    return builder.with_low_accuracy_mode().build()
