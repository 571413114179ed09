"""The page: its tabs, and the scripts and styles that it loads."""

import json
from html import escape
from pathlib import Path
from typing import Any

import gradio as gr
from fastapi import FastAPI
from starlette.middleware import Middleware

from voicebooth.api.speech.body import NAMED_SETTINGS
from voicebooth.core.settings import Settings
from voicebooth.core.text import LETTERS_PER_S
from voicebooth.facts import OUTSIDE, emotions, example_voices
from voicebooth.models import Kind, request_type, request_types
from voicebooth.page.assets import STATIC, StaticAssets, asset_tags
from voicebooth.page.client_api.endpoints import add_endpoint
from voicebooth.page.client_api.page_only import PageOnly
from voicebooth.page.client_api.routes import add_client_routes
from voicebooth.page.discovery import build_tabs
from voicebooth.page.elements import element
from voicebooth.page.form import Form
from voicebooth.page.gradio_internals import adapt, claim_handlers, endpoints_of
from voicebooth.page.handlers import serve_handlers
from voicebooth.page.theme import theme
from voicebooth.reading.events import EVENT_WORDS
from voicebooth.studio.studio import Studio

_PUBLISHED = {"closed", "title", "intro", "terms_url", "report_url"}


def mount_page(app: FastAPI, studio: Studio) -> None:
    with gr.Blocks(title=studio.settings.title, analytics_enabled=False) as page:
        element("vb-header")
        tabs = gr.Tabs(elem_id="vb-tabs")
        forms = build_tabs(tabs, studio)
        element("vb-footer")
        # Before the endpoints are added, so that no handler's name is in their way.
        claim_handlers(page)
        for form in forms:
            add_endpoint(form, studio.pool)
        endpoints = endpoints_of(page)
    # Closing the page has added a handler for each component whose value is a function.
    serve_handlers(app, page, claim_handlers(page, endpoints), studio.settings)
    add_client_routes(app, page, studio)
    tabs.selected = _opening_tab(forms, studio)
    app.mount("/assets-vb", StaticAssets(directory=STATIC))
    gr.mount_gradio_app(
        app,
        page,
        path="/",
        theme=theme(),
        head=_facts_tag(forms, studio) + asset_tags("assets-vb"),
        favicon_path=str(Path(STATIC, "icon.svg")),
        footer_links=[],
        # With server-side rendering on, Gradio would answer our routes with HTML.
        ssr_mode=False,
        run_history=False,
        enable_monitoring=False,
        mcp_server=False,
        pwa=False,
        app_kwargs={"middleware": [Middleware(PageOnly, lambda: _head(studio))]},
    )
    adapt(page)


def _opening_tab(forms: list[Form], studio: Studio) -> str:
    """The first that has an engine. The script moves on to Piper if that engine cannot speak."""
    return next(form.name for form in forms if any(map(studio.pool.has_engine, form.engines)))


async def _head(studio: Studio) -> bytes:
    await studio.checkpoints.follow()
    added = [{"name": n, "title": e.title, "model": e.model} for n, e in studio.pool.added.items()]
    return (_preview_tags(studio.settings) + _json_tag("vb-added", added)).encode()


def _json_tag(name: str, value: object) -> str:
    text = json.dumps(value).replace("<", "\\u003c")
    return f'<script type="application/json" id="{name}">{text}</script>'


def _preview_tags(settings: Settings) -> str:
    """What a chat or a search engine shows for a link. Neither runs our scripts."""
    title, intro = escape(settings.title), escape(settings.intro)
    return (
        f'<title>{title}</title><meta name="description" content="{intro}">'
        f'<meta property="og:title" content="{title}">'
        f'<meta property="og:description" content="{intro}">'
        '<meta property="og:type" content="website"><meta name="twitter:card" content="summary">'
    )


def _facts_tag(forms: list[Form], studio: Studio) -> str:
    facts: dict[str, Any] = {
        "forms": [form.description() for form in forms],
        "named_settings": NAMED_SETTINGS,
        "example_transcripts": {name: voice.transcript for name, voice in example_voices().items()},
        "emotions": list(emotions().presets),
        "event_words": EVENT_WORDS,
        **studio.settings.model_dump(mode="json", include=_PUBLISHED),
        "public": studio.settings.is_public,
        "letters_per_s": LETTERS_PER_S,
        "models": {
            model: _facts_of(request_type(model), studio) for model in (*request_types(), OUTSIDE)
        },
    }
    return _json_tag("vb-facts", facts)


def _facts_of(kind: Kind, studio: Studio) -> dict[str, Any]:
    shown = {"title", "about", "licence", "rate_hz", "vocal_events", "reference", "voices"}
    declared = ("needs_transcript", "voice_fields", "design_fields", "has_emotion_strength")
    facts = kind.preset().model_dump(include=shown)
    facts |= {"clones": kind.clones(studio.settings), "switches_emotion": kind.switches_emotion()}
    facts["takes_checkpoints"] = bool(kind.preset().launch)
    return facts | {name: getattr(kind, name) for name in declared}
