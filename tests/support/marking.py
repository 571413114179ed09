"""Speech to look for the watermark in. A detector takes the stand-ins' own tone for marked."""

import io

import numpy as np

from voicebooth.core.audio import Audio
from voicebooth.facts import example_clip_path, example_voices
from voicebooth.studio.audio.decode import decode_recording
from voicebooth.studio.watermark.marker import Marker


def speech(rate_hz=24_000, voice="piper-lj"):
    path = example_clip_path(example_voices()[voice])
    return decode_recording(path, longest_s=60, rate_hz=rate_hz)


def say_speech(engines):
    for engine in engines.values():
        engine.recording = np.frombuffer(speech(engine.model.sample_rate).pcm16(), "<i2")


def audio_of(file_bytes):
    return decode_recording(io.BytesIO(file_bytes), longest_s=600, rate_hz=None)


def with_mark(audio, chunk_s=0.4):
    marker, size, pieces = Marker(audio.rate_hz), round(chunk_s * audio.rate_hz), []
    for at in range(0, len(audio.samples), size):
        marker.add(Audio(audio.samples[at : at + size], audio.rate_hz))
        while marker.has_piece(is_last=at + size >= len(audio.samples)):
            pieces.append(marker.next_piece())
    return Audio.from_pcm16(Audio.joined(pieces).pcm16(), audio.rate_hz)
