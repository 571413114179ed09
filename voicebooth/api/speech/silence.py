"""The answer to a text with nothing to say, such as an emoji, or nothing that can be read."""

import asyncio
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from fastapi import Response

from voicebooth.api.errors import error_body
from voicebooth.api.speech.body import SpeechBody
from voicebooth.api.speech.events import delta_event, done_event
from voicebooth.api.speech.headers import finding_headers, naming, warning_headers
from voicebooth.api.speech.leniency import Concessions
from voicebooth.api.streaming import EVENT_STREAM, UNBUFFERED, server_event
from voicebooth.core.audio import Audio
from voicebooth.core.errors import InvalidInput, writing_to_disk
from voicebooth.studio.audio.encode import FORMATS, write_audio

# Not none at all, since clients take a reply without audio for a failure.
_SILENCE_S = 0.25
_TONE_HZ, _TONE_LEVEL = 440, 0.1
_WARNING = "There was nothing to say, so this is a moment of silence."
_TONE_WARNING = "Nothing could be spoken, so this is a short tone."


async def silent_response(
    body: SpeechBody, model: str, rate_hz: int, made: Concessions, failure: InvalidInput | None
) -> Response:
    """No engine is asked, and there is no take.

    A stream fails with a tone. After an HTTP error LiveKit drops the rest of its reply, and after
    three Pipecat falls silent for good.
    """
    if failure and body.delivery == "file":
        raise failure
    audio = await asyncio.to_thread(_sound, body.response_format, rate_hz, bool(failure))
    warnings = [*made.warnings, _TONE_WARNING if failure else _WARNING]
    left_out = made.left_out + ["input"] * bool(failure)
    headers = UNBUFFERED | naming(model=model) | warning_headers(warnings, left_out)
    if body.delivery == "sse":
        last = done_event(body.input, _SILENCE_S, warnings)
        if failure:
            failure.param = "input"
            last = server_event("speech.audio.error", **error_body(failure), partial_audio=False)
        return Response(delta_event(audio) + last, headers=headers, media_type=EVENT_STREAM)
    media_type = FORMATS[body.response_format].media_type
    return Response(audio, headers=headers | finding_headers([]), media_type=media_type)


@cache
def _sound(audio_format: str, rate_hz: int, is_tone: bool) -> bytes:
    times = np.arange(round(_SILENCE_S * rate_hz)) / rate_hz
    wave = is_tone * _TONE_LEVEL * np.sin(2 * np.pi * _TONE_HZ * times) * np.hanning(len(times))
    with writing_to_disk(), tempfile.TemporaryDirectory(prefix="voicebooth-") as folder:
        path = Path(folder, "silence")
        write_audio(path, [Audio(wave.astype(np.float32), rate_hz)], audio_format, rate_hz, {})
        return path.read_bytes()
