"""What the API's tests ask with."""

import base64
import io
import secrets
from contextlib import asynccontextmanager

import av
import httpx
import numpy as np
import soundfile

from tests.support.app import ROOT
from voicebooth.api.app import create_app
from voicebooth.core.settings import Settings
from voicebooth.studio.studio import open_studio

SPEECH = "/v1/audio/speech"
VOICES = "/v1/audio/voices"
VOICE_FILE = ROOT / "presets" / "voices" / "piper-lj.flac"


def visitor_key():
    return f"visitor-{secrets.token_hex(16)}"


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def speak(client, text="Hello there.", headers=None, **fields):
    body = {"model": "gepard", "input": text, "response_format": "pcm"} | fields
    return client.post(SPEECH, json=body, headers=headers)


def recording(duration_s, audio_format="WAV"):
    """Real speech, repeated to a length."""
    samples, rate_hz = soundfile.read(VOICE_FILE, dtype="int16")
    file = io.BytesIO()
    soundfile.write(
        file, np.resize(samples, int(duration_s * rate_hz)), rate_hz, format=audio_format
    )
    return file.getvalue()


def inline(data):
    return "data:audio/wav;base64," + base64.b64encode(data).decode()


def upload(client, data=None, headers=None):
    data = VOICE_FILE.read_bytes() if data is None else data
    return client.post("/api/clips?consent=true", content=data, headers=headers)


def save_voice(client, name, transcript="What is said."):
    clip = upload(client).json()["id"]
    return client.post("/api/voices", json={"clip": clip, "name": name, "transcript": transcript})


def post_voice(client, name, data=None, headers=None, **fields):
    """As vLLM-Omni's clients save one."""
    files = {"audio_sample": ("me.flac", VOICE_FILE.read_bytes() if data is None else data)}
    fields = {"name": name, "consent": "record-17"} | fields
    return client.post(VOICES, data=fields, files=files, headers=headers)


def decoded(data):
    """The seconds and the peak of a file, as a player finds them."""
    with av.open(io.BytesIO(data)) as container:
        frames = list(container.decode(audio=0))
    scale = 1 if frames[0].format.name.startswith("flt") else 32768
    peak = max(np.abs(frame.to_ndarray().astype(float)).max() for frame in frames) / scale
    return sum(frame.samples / frame.sample_rate for frame in frames), peak


def audio_files(studio):
    return {p for p in studio.settings.data_dir.rglob("*") if p.suffix in (".pcm", ".flac")}


def refusal(response, status):
    """The error of a response that has this status and OpenAI's shape."""
    assert response.status_code == status, response.read()[:300]
    error = response.json()["error"]
    assert error.keys() == {"message", "type", "param", "code"}
    return error


@asynccontextmanager
async def in_process(engines, peer="127.0.0.1", **settings):
    """The routes without the page, which start in milliseconds. Gives a client and the studio."""
    flags = [f"{model}={engine.url}" for model, engine in engines.items()]
    async with open_studio(Settings(engine=flags, **settings)) as studio:
        transport = httpx.ASGITransport(create_app(studio), client=(peer, 1))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            yield client, studio
