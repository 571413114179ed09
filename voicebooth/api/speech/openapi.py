"""The OpenAPI description, and a page for it that needs no other site."""

from functools import cache
from importlib.resources import files
from typing import Any

from fastapi import FastAPI, Response
from fastapi.openapi.utils import get_openapi
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

from voicebooth.api.speech.body import SpeechBody

_ASSETS = "assets-docs"
# Every address is relative, to work under a prefix.
_PAGE = f"""<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Voicebooth API</title>
<link rel="icon" href="assets-vb/icon.svg">
<link rel="stylesheet" href="{_ASSETS}/swagger-ui.css">
<div id="swagger-ui"></div>
<script src="{_ASSETS}/swagger-ui-bundle.js"></script>
<script type="module" src="assets-vb/reference.js"></script>
</html>
"""
_ABOUT = (
    "OpenAI's speech API, for open models. On its own machine it needs no key. On a public "
    "server, send the owner's key, a visitor's, or none."
)


def add_reference(app: FastAPI) -> None:
    app.mount(f"/{_ASSETS}", StaticFiles(directory=str(files("fastapi_offline") / "static")))
    described = cache(lambda: _description(app))

    @app.get("/openapi.json", include_in_schema=False)
    def description() -> dict[str, Any]:
        return described()

    @app.get("/docs", include_in_schema=False)
    async def page() -> Response:
        return HTMLResponse(_PAGE)


def _description(app: FastAPI) -> dict[str, Any]:
    spec = get_openapi(
        title=app.title, version="1", description=_ABOUT, routes=app.routes, servers=[{"url": "."}]
    )
    spec["paths"]["/v1/audio/speech"]["post"]["requestBody"] = {
        "required": True,
        "content": {"application/json": {"schema": SpeechBody.model_json_schema()}},
    }
    spec["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    spec["security"] = [{}, {"key": []}]
    return spec
