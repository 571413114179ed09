"""Real speech to test with, and the ways in which a recording goes wrong."""

from functools import cache

import numpy as np

from voicebooth.core.audio import Audio
from voicebooth.facts import example_clip_path, example_voices
from voicebooth.studio.audio.decode import decode_recording

RATE_HZ = 24000
# Model-labelled with whisper-base.
SPEAKERS = {
    "p229": "I do not think this family will ever get over this. "
    "It will include the Black Watch, the Royal Highland Regiment.",
    "p230": "We must recognize that this outfit is unique. I'm afraid to say anything.",
    "p232": "For the Scottish judges, the affair is very delicate and unique. "
    "We have to look at everything before we make any final decision.",
    "p237": "But it took a lot of bottle. "
    "Perhaps it's because I haven't finished the first two races.",
}


def load(path):
    return decode_recording(path, longest_s=1800)


@cache
def example(voice="piper-john"):
    """A clip that ships with the app, and its transcript."""
    found = example_voices()[voice]
    return load(example_clip_path(found)), found.transcript


def speech():
    return example()[0]


def joined(*parts):
    """Clips end to end, where a number is that many seconds of silence."""
    clips = [part if isinstance(part, Audio) else Audio.silence(part, RATE_HZ) for part in parts]
    return Audio(np.concatenate([clip.samples for clip in clips]), RATE_HZ)


def stretch(audio, start_s, end_s):
    return Audio(audio.samples[round(start_s * RATE_HZ) : round(end_s * RATE_HZ)], RATE_HZ)


def scaled(audio, gain):
    return Audio((audio.samples * gain).clip(-1, 1).astype(np.float32), audio.rate_hz)


def with_noise(audio, level_db):
    noise = np.random.default_rng(0).normal(0, 10 ** (level_db / 20), len(audio.samples))
    return Audio((audio.samples + noise).astype(np.float32), audio.rate_hz)


def level_db(audio):
    return 10 * np.log10(np.mean(audio.samples.astype(float) ** 2) + 1e-20)
