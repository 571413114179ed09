"""Freezing a test: one rate, one loudness, one format and one size, then nothing changes."""

import io
import os
import shutil
import struct
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import soundfile

from voicebooth.core.audio import Audio
from voicebooth.core.errors import Conflict, Damaged, writing_to_disk
from voicebooth.listening.levels import common_gains_db, level_of, low_passed, noise_like
from voicebooth.listening.methods import ANCHOR_CUTOFFS_HZ, HIDDEN_REFERENCE, Method, counted
from voicebooth.listening.plans.assignment import NOISE
from voicebooth.listening.store import Clip, Store, StoredTest, unsettled
from voicebooth.studio.audio.loudness import amplified
from voicebooth.studio.storage.sound_files import is_whole_wav, read_whole

# The lowest leaves room above the 7 kHz anchor.
_LOWEST_RATE_HZ, _HIGHEST_RATE_HZ = 16_000, 48_000


def write_draft(path: Path, audio: Audio) -> None:
    """As floats, so that nothing is rounded or clipped before its level is set."""
    buffer = io.BytesIO()
    soundfile.write(buffer, audio.samples, audio.rate_hz, "FLOAT", format="WAV")
    _write(path, buffer.getvalue())


def read_clip(path: Path) -> Audio:
    if audio := read_whole(path):
        return audio
    raise Damaged("This clip is missing or damaged on the disk. Make it again.")


def freeze(store: Store, test: StoredTest, leave_out_failed: bool = False) -> None:
    """Opens the test to listeners. One clip is in memory at a time."""
    with test.held():
        test = store.get(test.id)
        if test.status != "draft":
            raise Conflict("This test is frozen already.")
        clips = store.clips(test)
        _check_ready(test, clips, leave_out_failed)
        items = set(test.design(clips).items)
        made = [clip for clip in clips if clip.item in items]
        if lost := [clip for clip in made if not is_whole_wav(test.draft_path(clip.number))]:
            store.save_clips(test, [replace(clip, duration_s=None) for clip in lost])
            raise Damaged(
                f"The disk has lost or damaged {counted(len(lost), 'clip')}. Make the clips again."
            )
        highest_hz = max(soundfile.info(test.draft_path(clip.number)).samplerate for clip in made)
        rate_hz = min(max(highest_hz, _LOWEST_RATE_HZ), _HIGHEST_RATE_HZ)
        added = list(_derive(test, clips, rate_hz))
        _level_and_write(test, made + added, rate_hz)
        store.save_clips(test, added, "open")
        shutil.rmtree(test.draft_path(0).parent, ignore_errors=True)


def _check_ready(test: StoredTest, clips: list[Clip], leave_out_failed: bool) -> None:
    if waiting := sum(clip.is_waiting for clip in clips):
        raise Conflict(f"{counted(waiting, 'clip')} still to make. Make the clips first.")
    if not test.design(clips).items:
        raise Conflict(
            "No sentence is left that has a clip from every system. "
            "Mend the failed clips, or put a sentence back."
        )
    failed = {clip.item for clip in unsettled(clips) if clip.error}
    if failed and not leave_out_failed:
        raise Conflict(
            f"A system failed on {counted(len(failed), 'sentence')}. Make those clips again, "
            "or leave those sentences out for every system."
        )


def _derive(test: StoredTest, clips: list[Clip], rate_hz: int) -> Iterator[Clip]:
    """Write the anchors and the attention checks' noise as drafts."""
    design = test.design(clips)
    numbers = {(clip.item, clip.system): clip.number for clip in clips}
    wanted = [(item, NOISE, design.systems[0]) for item in design.check_items]
    if design.method is Method.MUSHRA:
        wanted += [(i, name, HIDDEN_REFERENCE) for i in design.items for name in ANCHOR_CUTOFFS_HZ]
    for number, (item, name, source) in enumerate(wanted, max(numbers.values()) + 1):
        audio = read_clip(test.draft_path(numbers[item, source])).resampled(rate_hz)
        derived = (
            noise_like(audio, number)
            if name == NOISE
            else low_passed(audio, ANCHOR_CUTOFFS_HZ[name])
        )
        write_draft(test.draft_path(number), derived)
        yield Clip(number, item, name, derived.duration_s, None, [], [])


def _level_and_write(test: StoredTest, clips: list[Clip], rate_hz: int) -> None:
    def load(clip: Clip) -> Audio:
        return read_clip(test.draft_path(clip.number)).resampled(rate_hz)

    levels = []
    most_samples: dict[str, int] = {}
    for clip in clips:
        audio = load(clip)
        if (level := level_of(audio)) is None:
            raise Conflict(f"“{clip.system}” on sentence {clip.item} is too quiet to be levelled.")
        levels.append(level)
        most_samples[clip.item] = max(most_samples.get(clip.item, 0), len(audio.samples))
    for clip, gain_db in zip(clips, common_gains_db(levels), strict=True):
        wav = _padded_wav(amplified(load(clip), gain_db), most_samples[clip.item])
        _write(test.frozen_path(clip.number), wav)


def _padded_wav(audio: Audio, samples: int) -> bytes:
    """As many bytes as `samples` would take, so that a download's size says nothing."""
    spare = 2 * (samples - len(audio.samples))
    body = audio.wav()[8:] + b"JUNK" + struct.pack("<I", spare) + bytes(spare)
    return b"RIFF" + struct.pack("<I", len(body)) + body


def _write(path: Path, data: bytes) -> None:
    """On the disk before the database says that it is there."""
    with writing_to_disk():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
