"""A small speech server that answers as a test tells it to, and keeps what it was asked."""

import io
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import soundfile

SPEECH = "/v1/audio/speech"


def tone(rate_hz=24000, hz=440):
    """One second, at half of full scale."""
    return 0.5 * np.sin(2 * np.pi * hz * np.arange(rate_hz) / rate_hz)


def encoded(samples, rate_hz=24000, form="WAV", subtype=None):
    file = io.BytesIO()
    soundfile.write(file, samples, rate_hz, subtype, format=form)
    return file.getvalue()


class OutsideServer(ThreadingHTTPServer):
    """`asked` holds each request's path, `Authorization` and JSON.

    While it `clones`, it refuses a `ref_audio` too short to be a sound, and does not record it.
    """

    clones = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.asked, self.replies = [], {}
        self.answer(encoded(tone()))

    def answer(self, content, status=200, path=SPEECH, **headers):
        """`content` is JSON, bytes, or a function that yields bytes."""
        kind = "audio/wav"
        if isinstance(content, dict | list):
            content, kind = json.dumps(content).encode(), "application/json"
        self.replies[path] = status, {"content_type": kind} | headers, content

    def list_models(self, *names):
        self.answer({"data": [{"id": name} for name in names]}, path="/v1/models")

    @property
    def spoken(self):
        return [body for _, _, body in self.asked if body]

    def handle_error(self, *_):
        """A client that has had enough hangs up."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = sent and json.loads(sent)
        if self.server.clones and body and 0 < len(body.get("ref_audio", "")) < 100:
            self.send_error(400)
            return
        self.server.asked.append((self.path, self.headers["Authorization"], body))
        missing = (404, {}, b'{"detail": "Not Found"}')
        status, headers, content = self.server.replies.get(self.path.partition("?")[0], missing)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        for piece in content() if callable(content) else [content]:
            self.wfile.write(piece)

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_):
        pass
