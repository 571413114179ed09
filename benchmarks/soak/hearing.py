"""Whether audio is what was ordered. A stand-in's tone is fixed by the text and the seed."""

import base64

import numpy as np

from tests.support.served_models import MODELS

# A segment's first samples are faded in.
_FADE = 240
# A visitor's speech from these is cloned, so the watermark changes it by up to this share.
_MARKED, _MARKS_SHARE = ("breeze-tts-2", "indextts-2.5"), 0.5


class Wrong(Exception):
    """The app did what it never should."""


def require_tone(model, text, seed, pcm):
    """`pcm` begins where the segment does. Returns how many samples were compared."""
    served = MODELS[model]
    heard = np.frombuffer(pcm[: len(pcm) // 2 * 2], "<i2")
    end = min(len(heard), served.tokens_to_say(text) * served.samples_per_token)
    if end <= _FADE:
        return 0
    tone = served.sound(text, seed, _FADE, end).astype(float)
    change = heard[_FADE:end] - tone
    if model in _MARKED:
        is_right = 0 < np.linalg.norm(change) < _MARKS_SHARE * np.linalg.norm(tone)
    else:
        is_right = abs(change).max() <= 1
    if not is_right:
        raise Wrong(f"{model} gave other audio than was ordered")
    return end - _FADE


class Heard:
    """What has come of one take through the player's stream."""

    def __init__(self, order):
        self.order = order
        self.id = self.ending = None
        self.pcm = bytearray()
        self.samples = 0
        self.texts = []
        self.starts = {}

    def add(self, event):
        match event["type"]:
            case "take":
                self.id = event["id"]
            case "plan":
                self.texts = [segment["text"] for segment in event["segments"]]
            case "segment":
                self.starts[event["position"]] = event["start"]
            case "audio":
                self.samples += event["samples"]
                self.pcm += base64.b64decode(event["pcm"] or "")
            case "end":
                self.ending = event["take"]
                self.texts = [segment["text"] for segment in self.ending["segments"]]

    def verify(self):
        model, seed, compared = self.order["model"], self.order["seed"], 0
        for position, text in enumerate(self.texts):
            if text not in self.order["text"]:
                raise Wrong("a take held text that was not ordered")
            if position in self.starts:
                pcm = bytes(self.pcm[2 * self.starts[position] :])
                compared += require_tone(model, text, seed + position, pcm)
        return compared
