"""A tab with one of each kind of handler, which test_handlers.py adds to the page."""

import asyncio
import json

import gradio as gr

from voicebooth.extend import Conflict, asker, this_page


def build():
    arrivals, gate = [], asyncio.Event()

    async def shout(text):
        gr.Info(f"Heard {text}")
        return f"{text.upper()} from {'the owner' if asker().is_owner else 'a visitor'}"

    def keep(text, kept):
        return [*kept, text]

    def fail(kind):
        raise {
            "gradio": gr.Error("Gradio's own error."),
            "ours": Conflict("The <disk> is busy.", advice="Look in /srv/secret."),
        }.get(kind, KeyError("hidden detail"))

    def chosen(event: gr.SelectData):
        return gr.update(value=event.value, label="Chosen")

    def session(request: gr.Request):
        return request.session_hash

    async def hold(action):
        if action == "wait":
            arrivals.append(asker())
            await gate.wait()
        elif action == "open":
            gate.set()
        return len(arrivals)

    # It has the name of a speech endpoint.
    def piper(text):
        return json.loads(text)

    with gr.Tab("Trials"):
        text, kept = gr.Textbox(label="Say"), gr.State([])
        loud, after, length, listed, loaded = (
            gr.Textbox(label=label) for label in ("Loud", "After", "Length", "Kept", "Loaded")
        )
        gr.Textbox(lambda: "made on load", label="Computed")
        gr.Button("Shout").click(shout, text, loud).then(lambda said: f"{said}!", loud, after)
        gr.Button("Keep").click(keep, [text, kept], kept)
        gr.Button("Fail").click(fail, text, queue=False)
        gr.Button("Session").click(session, None, gr.Textbox(label="Session"))
        gr.Button("Hold").click(hold, text, gr.Number(label="Held"), concurrency_limit=None)
        gr.Button("Parse").click(piper, text, gr.JSON())
        gr.Radio(["Left", "Right"], label="Side").select(chosen, None, gr.Textbox(label="Open"))
    text.change(lambda said: str(len(said)), text, length)
    kept.change(" ".join, kept, listed)
    this_page().load(lambda: "loaded", None, loaded)
