"""An engine's stream through stock `gr.Audio(streaming=True)`, as Gradio's guide has it."""

import argparse
import base64
import json

import gradio as gr
import httpx
import numpy as np

from benchmarks.baselines.empty import serve
from tests.support.app import events_of


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine_url")
    parser.add_argument("rate_hz", type=int)
    parser.add_argument("order", type=json.loads)
    parser.add_argument("--port", type=int)
    options = parser.parse_args()
    http = httpx.Client(base_url=options.engine_url, timeout=60, trust_env=False)

    def speak():
        with http.stream("POST", "/v1/audio/speech", json=options.order) as reply:
            for event in events_of(reply):
                if audio := event.get("audio"):
                    yield options.rate_hz, np.frombuffer(base64.b64decode(audio), "<i2")

    with gr.Blocks(analytics_enabled=False) as page:
        gr.Button("Speak").click(speak, None, gr.Audio(streaming=True, autoplay=True))
    serve(page, options.port)


if __name__ == "__main__":
    main()
