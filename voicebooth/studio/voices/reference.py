"""From a recording as it comes to the clip that a model is given."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from voicebooth.core.audio import Audio
from voicebooth.core.errors import InvalidInput
from voicebooth.studio.audio.voice_activity import FRAME_S, Speech, frames_of, runs
from voicebooth.studio.checks import clipped_share

_LEVEL_DB, _HIGHEST_PEAK = -20, 0.89
_SHORTEST_S, _SHORTEST_IN_STRETCH_S = 1, 0.6
_SILENT_DB = -60
# Below this level, a sound that never varies is the room or the microphone.
_HUM_DB, _STEADY_DB = -40, 6
_CLIPPED_SHARE = 0.0005
_NOISY_BELOW_DB = 22
_NARROW_BELOW_DB = -48
_MARGIN_FRAMES, _SNAP_FRAMES = 5, 12
_FADE_S = 0.01
_NOTICED_S = 0.5
# The earliest stretch is taken unless another holds this much more speech.
_NEARLY_THE_MOST = 0.75
_ADVICE = "5 to 15 s of speech works best."


@dataclass(frozen=True)
class Reference:
    """`start_s` is where `audio` starts in the recording; `cut`, whether speech was left out."""

    audio: Audio
    start_s: float
    cut: bool
    notes: tuple[str, ...]


def prepare_reference(
    recording: Audio, *, longest_s: float, start_s: float | None = None, end_s: float | None = None
) -> Reference:
    """Trim, level and cut the recording, or the stretch of it from `start_s` to `end_s`."""
    speech = Speech.find(recording)
    if recording.duration_s < _SHORTEST_S and not speech.active.any():
        raise _too_short("This recording lasts", recording.duration_s, _SHORTEST_S)
    _refuse_silence(speech)
    frame_samples = frames_of(recording).shape[1]
    longest = int(longest_s * recording.rate_hz / frame_samples)
    shortest = math.ceil(_SHORTEST_S * recording.rate_hz / frame_samples)
    low, high = _chosen_range(speech, recording.duration_s, start_s, end_s)
    subject = "This recording" if start_s is None and end_s is None else "That stretch"
    _refuse_too_little(speech, low, high, _SHORTEST_S, subject)
    if start_s is None:
        low = _best_start(speech, low, high, longest)
    start, end = _stretch(speech, low, high, shortest, longest)
    _refuse_too_little(speech, start, end, _SHORTEST_IN_STRETCH_S, subject)
    clip = Audio(recording.samples[start * frame_samples : end * frame_samples], recording.rate_hz)
    heard = Speech(
        speech.levels_db[start:end], speech.active[start:end], speech.loud_db, speech.floor_db
    )
    shortened = []
    if start_s is not None and end_s is not None:
        asked_s = min(end_s, recording.duration_s) - start_s
        is_speech_lost = bool(speech.active[end:high].any())
        shortened = list(_why_shortened(asked_s, clip.duration_s, longest_s, is_speech_lost))
    return Reference(
        audio=_padded(_faded(_levelled(clip, heard)), _SHORTEST_S),
        start_s=start * frame_samples / recording.rate_hz,
        cut=bool(speech.active[:start].any() or speech.active[end:].any()),
        notes=(*shortened, *_notes(clip, heard)),
    )


def fit_reference(audio: Audio, longest_s: float) -> Audio:
    """A prepared clip for a model that takes less: itself if it fits, else its start to a pause."""
    if audio.duration_s <= longest_s:
        return audio
    frame_samples = frames_of(audio).shape[1]
    longest = int(longest_s * audio.rate_hz / frame_samples)
    end = Speech.find(audio).best_pause(longest // 2, longest)
    return _faded(Audio(audio.samples[: end * frame_samples], audio.rate_hz))


def _why_shortened(
    asked_s: float, kept_s: float, longest_s: float, is_speech_lost: bool
) -> Iterator[str]:
    lengths = f"You chose {asked_s:.1f} s, and {kept_s:.1f} s were kept"
    if is_speech_lost:
        yield f"{lengths}: the model takes {longest_s:g} s at most, so it ends at a pause."
    elif asked_s - kept_s > _NOTICED_S:
        yield f"{lengths}: silence and cut words at its ends are left out."


def _refuse_silence(speech: Speech) -> None:
    hum = speech.loud_db < _HUM_DB and speech.loud_db - speech.floor_db < _STEADY_DB
    if speech.loud_db < _SILENT_DB or hum or not speech.active.any():
        raise InvalidInput(
            "This recording is silent. Check that the right microphone is on, and record it again."
        )


def _refuse_too_little(
    speech: Speech, low: int, high: int, shortest_s: float, subject: str
) -> None:
    first, last = speech.span(low, high)
    # Speech has gaps of its own, but two words far apart are still two words.
    spoken_s = min(last - first, 2 * int(speech.active[low:high].sum())) * FRAME_S
    if not spoken_s:
        raise InvalidInput(f"{subject} is silent. Choose a part in which somebody speaks.")
    if spoken_s < shortest_s:
        raise _too_short(f"{subject}'s speech lasts", spoken_s, shortest_s)


def _too_short(subject: str, duration_s: float, shortest_s: float) -> InvalidInput:
    return InvalidInput(
        f"{subject} {math.floor(duration_s * 10) / 10} s, which is too short. "
        f"A voice needs at least {shortest_s:g} s; {_ADVICE}"
    )


def _chosen_range(
    speech: Speech, duration_s: float, start_s: float | None, end_s: float | None
) -> tuple[int, int]:
    """The frames asked for. An edge in the middle of a word moves in, to a quiet moment."""
    start_s, end_s = start_s or 0, duration_s if end_s is None else min(end_s, duration_s)
    if not 0 <= start_s < end_s:
        raise InvalidInput(
            f"Choose a start before the end, within the recording's {duration_s:.1f} s.",
            param="start_s",
        )
    count = len(speech.active)
    low, high = (min(count, round(at_s / duration_s * count)) for at_s in (start_s, end_s))
    if high - low > 10 * _SNAP_FRAMES:
        if low > 0 and speech.active[low - 1 : low + 1].all():
            low = speech.quietest(low, low + _SNAP_FRAMES)
        if high < count and speech.active[high - 1 : high + 1].all():
            high = speech.quietest(high - _SNAP_FRAMES, high)
    return low, high


def _best_start(speech: Speech, low: int, high: int, longest: int) -> int:
    """Pass over a cough or a lone "testing" that a long silence follows."""
    phrases = runs(speech.active[low:high]) + low
    after_pause = np.append(True, phrases[1:, 0] - phrases[:-1, 1] >= 3 * _MARGIN_FRAMES)
    starts = phrases[after_pause, 0]
    before = np.append(0, np.cumsum(speech.active))
    amounts = before[np.minimum(starts + longest, high)] - before[starts]
    best = int(starts[np.argmax(amounts >= _NEARLY_THE_MOST * amounts.max())])
    return max(low, best - _MARGIN_FRAMES)


def _stretch(speech: Speech, low: int, high: int, shortest: int, longest: int) -> tuple[int, int]:
    """Speech from the start of a range, with a margin, to its end or to a pause that fits."""
    first, last = speech.span(low, high)
    margin = _MARGIN_FRAMES if last - first > longest else (longest - (last - first)) // 2
    start = max(low, first - min(margin, _MARGIN_FRAMES))
    if last - start > longest:
        high = speech.best_pause(start + max(shortest, longest // 2), start + longest)
        last = speech.span(start, high)[1]
    return start, min(high, last + 2 * _MARGIN_FRAMES, start + longest)


def _speech_level_db(heard: Speech) -> float:
    return float(10 * np.log10(np.mean(10 ** (heard.levels_db[heard.active] / 10))))


def _levelled(clip: Audio, heard: Speech) -> Audio:
    samples = np.nan_to_num(clip.samples)
    samples -= samples.mean()
    wanted = 10 ** ((_LEVEL_DB - _speech_level_db(heard)) / 20)
    samples *= min(wanted, _HIGHEST_PEAK / float(np.abs(samples).max()))
    return Audio(samples, clip.rate_hz)


def _faded(clip: Audio) -> Audio:
    samples = clip.samples.copy()
    ramp = np.linspace(0, 1, min(len(samples), round(_FADE_S * clip.rate_hz)), dtype=np.float32)
    samples[: len(ramp)] *= ramp
    samples[len(samples) - len(ramp) :] *= ramp[::-1]
    return Audio(samples, clip.rate_hz)


def _padded(clip: Audio, shortest_s: float) -> Audio:
    missing = math.ceil(shortest_s * clip.rate_hz) - len(clip.samples)
    return Audio(np.pad(clip.samples, (0, missing)), clip.rate_hz) if missing > 0 else clip


def _notes(clip: Audio, heard: Speech) -> Iterator[str]:
    if clipped_share(clip) > _CLIPPED_SHARE:
        yield (
            "This recording is clipped: it was too loud, and the voice may sound harsh. "
            "Record at a lower level if you can."
        )
    if _speech_level_db(heard) - np.percentile(heard.levels_db, 5) < _NOISY_BELOW_DB:
        yield (
            "This recording is noisy, and a model may copy the noise. "
            "A quieter room or a closer microphone will help."
        )
    if _treble_db(clip, heard) < _NARROW_BELOW_DB:
        yield (
            "This recording is narrow-band, like a telephone call, so the voice may sound muffled. "
            "Use a recording made straight from a microphone if you have one."
        )


def _treble_db(clip: Audio, heard: Speech) -> float:
    """The power above a telephone's band, against that within it."""
    frames = frames_of(clip)[heard.active]
    spectra = np.fft.rfft(np.nan_to_num(frames) * np.hanning(frames.shape[1]).astype(np.float32))
    power = (np.abs(spectra) ** 2).sum(axis=0)
    hertz = np.fft.rfftfreq(frames.shape[1], 1 / clip.rate_hz)
    within, above = power[(hertz > 200) & (hertz < 3400)].sum(), power[hertz > 4800].sum()
    return float(10 * np.log10((above + 1e-12) / (within + 1e-12)))
