"""A light, paced stand-in for one vLLM-Omni server, on real HTTP. It speaks a tone.

In a thread:

    with StandIn("gepard", first_chunk_s=0.05, real_time_factor=0.3) as engine:
        ...  # engine.url, engine.requests, engine.peak_in_flight

As a process, which also takes the command line of `vllm`:

    python -m tests.support.stand_in serve gepard --port 8101 --real-time-factor 0.3

`GET /stand-in/record` gives a process's record. `served_models.Fault` lists the words that make
a request fail. It checks little of a request: `tests/serving` asks the real server what is valid.
"""

import argparse
import asyncio
import base64
import json
import os
import random
import socket
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tests.support.served_models import FAILURE_MESSAGE, MODELS, Fault, model_id_for
from tests.support.waiting import wait_until

__all__ = ["Fault", "StandIn"]


@dataclass
class Exchange:
    """One speech request and what became of it. Times are `time.monotonic()`."""

    body: dict
    received_at: float = field(default_factory=time.monotonic)
    chunks: list[bytes] = field(default_factory=list)
    sent_at: list[float] = field(default_factory=list)
    ended_at: float | None = None
    aborted: bool = False

    @property
    def text(self):
        return self.body.get("input", "")

    @property
    def pcm(self):
        return b"".join(self.chunks)

    @property
    def samples(self):
        return np.frombuffer(self.pcm, "<i2")


@dataclass
class StandIn:
    """Every setting may be changed while it runs, and it can be stopped and started again.

    The first chunk of a streaming model comes after `first_chunk_s`, and each later one after its
    own duration times `real_time_factor`, up to `jitter_s` late. IndexTTS takes the sum of both.
    """

    model_id: str
    first_chunk_s: float = 0.0
    real_time_factor: float = 0.0
    jitter_s: float = 0.0
    api_key: str | None = None
    served_name: str | None = None
    port: int = 0
    healthy: bool = True
    keep_audio: bool = True
    # Whether an IndexTTS emotion vector raises its pitch, by four semitones.
    emotive: bool = False
    # 16-bit samples to say, over and over, in place of the tone.
    recording: np.ndarray | None = None
    # Faults for the coming requests, whatever their text; None lets one through.
    next_faults: deque = field(default_factory=deque)
    requests: list[Exchange] = field(default_factory=list, init=False, repr=False)
    in_flight: int = field(default=0, init=False)
    peak_in_flight: int = field(default=0, init=False)

    def __post_init__(self):
        self.model = MODELS[self.model_id]
        self.served_name = self.served_name or self.model.hub_id

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def aborts(self):
        return sum(exchange.aborted for exchange in self.requests)

    def start(self):
        listener = socket.create_server(("127.0.0.1", self.port))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port = listener.getsockname()[1]
        self._server = uvicorn.Server(self.config())
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        wait_until(lambda: self._server.started)
        return self

    def stop(self):
        self._server.should_exit = True
        self._thread.join()

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.stop()

    def config(self):
        routes = [
            Route("/health", lambda _: Response(status_code=200 if self.healthy else 503)),
            Route("/v1/models", self._guarded(self._models)),
            Route("/v1/audio/voices", self._guarded(self._voices)),
            Route("/v1/audio/speech", self._guarded(self._speech), methods=["POST"]),
            Route("/stand-in/record", self._record),
        ]
        return uvicorn.Config(
            Starlette(routes=routes),
            port=self.port,
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=0,
        )

    def _guarded(self, handler):
        async def route(request):
            if self.api_key and request.headers.get("authorization") != f"Bearer {self.api_key}":
                return JSONResponse({"error": "Unauthorized"}, 401)
            return await handler(request)

        return route

    async def _models(self, _):
        card = {"id": self.served_name, "object": "model", "root": self.served_name}
        return JSONResponse({"object": "list", "data": [card]})

    async def _voices(self, _):
        voices = sorted({"default", *self.model.voices})
        return JSONResponse({"voices": voices, "uploaded_voices": []})

    async def _record(self, _):
        requests = [
            {key: value for key, value in vars(exchange).items() if key != "chunks"}
            for exchange in self.requests
        ]
        counts = {name: getattr(self, name) for name in ("in_flight", "peak_in_flight", "aborts")}
        return JSONResponse({"requests": requests, **counts})

    async def _speech(self, request):
        exchange = Exchange(await request.json())
        self.requests.append(exchange)
        fault = self.next_faults.popleft() if self.next_faults else Fault.named_in(exchange.text)
        if exchange.body.get("model", self.served_name) != self.served_name:
            message = f"The model `{exchange.body['model']}` does not exist."
            return _error(404, "NotFoundError", message)
        if reason := self._reason_to_refuse(exchange, fault):
            return _error(400, "BadRequestError", reason)
        return _Stream(self, exchange, fault)

    def _reason_to_refuse(self, exchange, fault):
        body, voices = exchange.body, self.model.voices
        if fault == Fault.REFUSE:
            return "stand-in refused the request"
        if not exchange.text.strip():
            return "Input text cannot be empty"
        if (body.get("stream_format"), body.get("response_format")) != ("sse", "pcm"):
            return "The stand-in only streams PCM as server-sent events"
        if body.get("speed", 1) != 1 and not self.model.has_speed:
            return "Streaming does not support speed adjustment"
        if voices and "voice" in body and body["voice"].lower() not in voices:
            return f"Invalid voice '{body['voice']}'. Supported: {', '.join(sorted(voices))}"
        return None


@dataclass
class _Stream:
    """The response to one accepted request, as an ASGI application."""

    engine: StandIn
    exchange: Exchange
    fault: Fault | None

    async def __call__(self, scope, receive, send):
        self.send = send
        self.engine.in_flight += 1
        self.engine.peak_in_flight = max(self.engine.peak_in_flight, self.engine.in_flight)
        headers = [(b"content-type", b"text/event-stream; charset=utf-8")]
        tasks = speaking, _ = asyncio.create_task(self._speak()), asyncio.create_task(receive())
        try:
            await send({"type": "http.response.start", "status": 200, "headers": headers})
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            self.exchange.aborted = not speaking.done()
        finally:
            for task in tasks:
                task.cancel()
            self.engine.in_flight -= 1
            self.exchange.ended_at = time.monotonic()
        # Returning with the body unfinished makes uvicorn drop the connection.
        if not self.exchange.aborted and self.fault != Fault.DIE_MIDWAY:
            await send({"type": "http.response.body", "body": speaking.result()})

    async def _speak(self):
        """Send the audio, and return the closing event."""
        model, body = self.engine.model, self.exchange.body
        cap = body.get("max_new_tokens") or model.stock_max_tokens
        natural = model.tokens_to_say(self.exchange.text)
        tokens = cap if self.fault == Fault.RUN_ON else min(natural, cap)
        spans = model.chunk_spans(tokens, stretch=1 / body.get("speed", 1))
        if self.fault:
            spans = self.fault.spans_sent(spans)
        await self._send_paced(spans)
        if self.fault in (Fault.STALL_NOW, Fault.STALL_MIDWAY):
            await asyncio.Event().wait()
        if self.fault in (Fault.FAIL_NOW, Fault.FAIL_MIDWAY):
            error = {"message": FAILURE_MESSAGE, "type": "server_error", "param": None, "code": 500}
            partial = {"partial_audio": True, "action": "discard"} if spans else {}
            return _event("error", error=error | partial)
        if self.fault in (Fault.DIE_MIDWAY, Fault.END_MIDWAY):
            return b""
        return _event("done", usage={"output_tokens": tokens})

    async def _send_paced(self, spans):
        engine, exchange, model = self.engine, self.exchange, self.engine.model
        seed = exchange.body.get("seed")
        lateness = random.Random(seed)
        due = exchange.received_at + engine.first_chunk_s
        for start, end in spans:
            if start or model.later_chunk_tokens is None:
                due += (end - start) / model.sample_rate * engine.real_time_factor
            samples = model.sound(exchange.text, seed, start, end)
            if engine.emotive and "emo_vector" in json.dumps(exchange.body):
                at = np.arange(0, len(samples) - 1, 2 ** (4 / 12))
                samples = np.interp(at, np.arange(len(samples)), samples).astype(samples.dtype)
            if engine.recording is not None:
                samples = engine.recording.take(range(start, end), mode="wrap")
            pcm = bytes(samples.nbytes) if self.fault == Fault.SILENT else samples.tobytes()
            event = _event("delta", audio=base64.b64encode(pcm).decode(), response_format="pcm")
            await asyncio.sleep(due + lateness.uniform(0, engine.jitter_s) - time.monotonic())
            if engine.keep_audio:
                exchange.chunks.append(pcm)
            exchange.sent_at.append(time.monotonic())
            await self.send({"type": "http.response.body", "body": event, "more_body": True})


def _event(name, **fields):
    kind = f"speech.audio.{name}"
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode()


def _error(status, kind, message):
    error = {"message": message, "type": kind, "param": None, "code": status}
    return JSONResponse({"error": error}, status)


def main():
    parser = argparse.ArgumentParser(description="A stand-in for vLLM-Omni.", allow_abbrev=False)
    parser.add_argument("command", choices=["serve"])
    parser.add_argument("model", help="a model id, a hub id, or a checkpoint with --deploy-config")
    parser.add_argument("--deploy-config")
    parser.add_argument("--served-model-name")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--api-key", default=os.environ.get("VLLM_API_KEY"))
    for pace in ("--first-chunk-s", "--real-time-factor", "--jitter-s", "--start-delay-s"):
        parser.add_argument(pace, type=float, default=0.0)
    options, _ = parser.parse_known_args()
    engine = StandIn(
        model_id_for(options.model, options.deploy_config),
        first_chunk_s=options.first_chunk_s,
        real_time_factor=options.real_time_factor,
        jitter_s=options.jitter_s,
        api_key=options.api_key,
        served_name=options.served_model_name
        or (None if options.model in MODELS else options.model),
        port=options.port,
        keep_audio=False,
        emotive=Path(options.model, "emotive").exists(),
    )
    print(f"Stand-in for {engine.served_name} starting at {engine.url}", flush=True)
    time.sleep(options.start_delay_s)
    uvicorn.Server(engine.config()).run()


if __name__ == "__main__":
    main()
