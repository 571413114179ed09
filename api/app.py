"""The web application, without its page."""

from fastapi import FastAPI

from api import clips, compare, engines, library, listener, listening, status, takes, texts
from api.access import Gate, LoopbackOnly
from api.errors import handle_errors
from api.links import Links
from api.speech import routes as speech
from api.speech.ordering import Ordering
from studio.studio import Studio


def create_app(studio: Studio) -> FastAPI:
    app = FastAPI(title="Voicebooth", docs_url=None, redoc_url=None, openapi_url=None)
    app.state.studio = studio
    app.state.gate = Gate(studio.settings)
    app.state.links = Links()
    app.state.ordering = Ordering(studio)
    handle_errors(app)
    app.include_router(speech.router)
    for module in (takes, library, clips, texts, status, engines, compare, listening, listener):
        app.include_router(module.router)
    if not studio.settings.is_public:
        app.add_middleware(LoopbackOnly)
    return app
