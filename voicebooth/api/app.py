"""The web application, without its page."""

import asyncio

from fastapi import FastAPI

from voicebooth.api.access import Gate, LoopbackOnly
from voicebooth.api.errors import handle_errors
from voicebooth.api.links import Links
from voicebooth.api.middleware.bodies import BodyLimits
from voicebooth.api.middleware.logs import RequestLog, log_take
from voicebooth.api.middleware.proxies import BehindProxy
from voicebooth.api.middleware.stagger import StaggerRequests
from voicebooth.api.middleware.throttle import Throttle
from voicebooth.api.middleware.visits import MarkVisits
from voicebooth.api.routes import (
    checkpoints,
    clips,
    compare,
    detect,
    engines,
    evaluations,
    library,
    listener,
    listening,
    metrics,
    remote,
    status,
    takes,
    texts,
)
from voicebooth.api.routes import pronunciations as pronunciation_tables
from voicebooth.api.speech import open_webui, pronunciations, voices
from voicebooth.api.speech import routes as speech
from voicebooth.api.speech.openapi import add_reference
from voicebooth.api.speech.ordering import Ordering
from voicebooth.core.settings import Settings
from voicebooth.studio.studio import Studio


def create_app(studio: Studio) -> FastAPI:
    app = FastAPI(title="Voicebooth", docs_url=None, redoc_url=None, openapi_url=None)
    app.state.studio = studio
    app.state.gate = Gate(studio.settings)
    app.state.spoken = asyncio.Lock(), {}
    app.state.links = Links()
    app.state.ordering = Ordering(studio)
    app.state.metrics = metrics.Metrics(studio)
    studio.watchers += [app.state.metrics.watch, studio.usage.watch, log_take]
    handle_errors(app)
    speech_api = (speech, pronunciations, voices, open_webui)
    for_programs = (metrics, remote, checkpoints)
    for_page = (takes, library, clips, texts, pronunciation_tables, status, engines, compare)
    for module in (*speech_api, *for_programs, *for_page, detect, evaluations, listening, listener):
        app.include_router(module.router)
    add_reference(app)
    _add_layers(app, studio.settings)
    return app


def _add_layers(app: FastAPI, settings: Settings) -> None:
    """From the innermost out. None gives a request a task or a thread of its own."""
    app.add_middleware(BodyLimits, app.state.gate, settings)
    if settings.is_public:
        app.add_middleware(MarkVisits, app.state.gate, app.state.studio.allowance.visits)
        app.add_middleware(Throttle, app.state.gate, settings, app.state.studio.usage)
        app.add_middleware(BehindProxy, settings)
    else:
        app.add_middleware(LoopbackOnly)
    app.add_middleware(StaggerRequests, app.state.gate)
    app.add_middleware(RequestLog)
