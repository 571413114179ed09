"""Recordings as people really bring them, made from the bundled voices when first asked for."""

import io
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
import soundfile
import soxr

from tests.support.app import ROOT

RATE_HZ = 24000
# Every short upload is this voice's clip.
UPLOADED_VOICE = "piper-john"


@cache
def upload_path(name):
    """The file of that name in `_RECIPES`. It lasts as long as the process."""
    path = Path(_folder().name, name)
    path.write_bytes(_RECIPES[name]())
    return path


@cache
def _folder():
    return TemporaryDirectory(prefix="voicebooth-uploads-")


def _speech(rate_hz=RATE_HZ, voice=UPLOADED_VOICE):
    path = ROOT / "presets" / "voices" / f"{voice}.flac"
    return soxr.resample(*soundfile.read(path, dtype="float32"), rate_hz)


def _silence(duration_s):
    return np.zeros(round(duration_s * RATE_HZ), np.float32)


def _saved(samples, format, subtype=None, rate_hz=RATE_HZ):
    soundfile.write(file := io.BytesIO(), samples, rate_hz, subtype, format=format)
    return file.getvalue()


def _encoded(channels, rate_hz, format, codec, **options):
    layout = "mono" if len(channels) == 1 else "stereo"
    frame = av.AudioFrame.from_ndarray(np.stack(channels), "fltp", layout)
    frame.sample_rate, frame.pts = rate_hz, 0
    with av.open(file := io.BytesIO(), "w", format, options=options) as container:
        stream = container.add_stream(codec, rate_hz, layout=layout)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def _voice_memo():
    return _encoded([_speech(44100)], 44100, "ipod", "aac")


def _browser_microphone():
    """A browser writes as it records, so the header has no duration."""
    return _encoded([_speech(48000)], 48000, "webm", "libopus", live="1")


def _right_channel_only():
    speech = _speech(44100)
    return _encoded([np.zeros_like(speech), speech], 44100, "mp3", "libmp3lame")


def _full_scale():
    """Clipped before a lossy codec, so that it decodes to peaks past full scale."""
    speech = _speech(44100)
    return _saved((3 * speech / abs(speech).max()).clip(-1, 1), "OGG", "VORBIS", 44100)


def _fifty_four_seconds():
    voices = ("piper-john", "piper-lj", "piper-cori")
    turns = [part for voice in voices for part in (_speech(voice=voice), _silence(0.4))]
    samples = np.resize(np.concatenate(turns), 54 * RATE_HZ)
    return _encoded([samples], RATE_HZ, "mp3", "libmp3lame")


_RECIPES = {
    "voice-memo.m4a": _voice_memo,
    "misnamed.wav": _voice_memo,
    "browser-microphone.webm": _browser_microphone,
    "right-channel-only.mp3": _right_channel_only,
    "full-scale.ogg": _full_scale,
    "fifty-four-seconds.mp3": _fifty_four_seconds,
    "telephone.wav": lambda: _saved(_speech(8000), "WAV", "ULAW", 8000),
    "silence-either-side.flac": lambda: _saved(
        np.concatenate([_silence(16.2), _speech(), _silence(11)]), "FLAC"
    ),
    "too-short.wav": lambda: _saved(_speech()[RATE_HZ : round(1.4 * RATE_HZ)], "WAV"),
    "silent.flac": lambda: _saved(_silence(5), "FLAC"),
    "not-audio.wav": lambda: b"<html><body>Sign in to download this file.</body></html>\n",
}
