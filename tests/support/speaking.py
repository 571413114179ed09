"""Building requests and hearing what an engine answers."""

from contextlib import aclosing
from dataclasses import dataclass, field

import numpy as np

from tests.support.model_facts import SENTENCE, Recording
from voicebooth.core.audio import Audio
from voicebooth.core.engine_settings import EngineSettings
from voicebooth.core.errors import EngineError
from voicebooth.facts import get_preset
from voicebooth.models import request_type
from voicebooth.runtime.base import Finished
from voicebooth.runtime.client import OmniClient


def clip(duration_s=3.0, level=0.2, rate_hz=24_000):
    """A tone whose root mean square is `level`, so that clips can be told apart on arrival."""
    turns = np.arange(round(duration_s * rate_hz)) * (2 * np.pi * 200 / rate_hz)
    return Audio((level * np.sqrt(2) * np.sin(turns)).astype(np.float32), rate_hz)


def make_request(model, text=SENTENCE, *, encoder=False, **fields):
    """A request with a seed, and with a clip if the model cannot speak without one."""
    kind = request_type(model)
    reference = kind.model_fields.get("ref_audio")
    needed = {"ref_audio": clip()} if reference and reference.is_required() else {}
    settings = EngineSettings(voxtral_encoder=encoder)
    return kind.parse({"text": text, "seed": 7, **needed, **fields}, settings)


def request_for(model, fields):
    """The same from fields as the cases of tests/models/ have them, where Voxtral can clone."""
    made = {
        name: clip(value.duration_s, value.level) if isinstance(value, Recording) else value
        for name, value in fields.items()
    }
    return make_request(model, encoder=True, **made)


def client_for(model, url, stall_s=60, key=None):
    return aclosing(_Client(get_preset(model), url, stall_s=stall_s, key=key))


class _Client(OmniClient):
    aclose = OmniClient.close


@dataclass
class Heard:
    chunks: list[Audio] = field(default_factory=list)
    finished: Finished | None = None
    error: EngineError | None = None

    @property
    def pcm(self):
        return b"".join(chunk.pcm16() for chunk in self.chunks)

    @property
    def samples(self):
        return np.frombuffer(self.pcm, "<i2")


async def listen(client, request):
    heard = Heard()
    try:
        async for event in client.speak(request):
            if isinstance(event, Finished):
                heard.finished = event
            else:
                heard.chunks.append(event)
    except EngineError as error:
        heard.error = error
    return heard


async def hear_from(engine, request, **options):
    """From an engine that may want its key."""
    return await hear(engine.url, request, key=engine.key, **options)


async def hear(url, request, **options):
    async with client_for(request.model, url, **options) as client:
        return await listen(client, request)
