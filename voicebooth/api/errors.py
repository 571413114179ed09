"""Every failure leaves in OpenAI's error shape."""

import math
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from voicebooth.core.errors import InvalidInput, NotFound, VoiceboothError, complaint

_KINDS = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


class ErrorDetail(BaseModel):
    message: str
    type: str
    param: str | None
    code: str


class ErrorResponse(BaseModel):
    error: ErrorDetail


def error_body(error: VoiceboothError) -> dict[str, Any]:
    usual = "server_error" if error.status >= 500 else "invalid_request_error"
    kind = _KINDS.get(error.status, usual)
    # A lone surrogate from the request may be quoted in the message, and has no UTF-8 form.
    message, param = (
        t and t.encode(errors="replace").decode() for t in (error.message, error.param)
    )
    return {"error": {"message": message, "type": kind, "param": param, "code": error.code}}


def error_response(error: VoiceboothError) -> JSONResponse:
    wait_s = error.retry_after_s
    headers = {} if wait_s is None else {"Retry-After": str(max(1, math.ceil(wait_s)))}
    return JSONResponse(error_body(error), error.status, headers)


def not_unicode() -> InvalidInput:
    return InvalidInput(
        "The request holds half of a character (a lone surrogate), which is not valid Unicode. "
        "A text may have been cut in the middle of an emoji."
    )


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(UnicodeEncodeError)
    async def surrogate(_: Request, error: UnicodeEncodeError) -> JSONResponse:
        """JSON is refused before any route. A form's own charset can still make one."""
        if error.reason != "surrogates not allowed":
            raise error
        return error_response(not_unicode())

    @app.exception_handler(VoiceboothError)
    async def ours(request: Request, error: VoiceboothError) -> JSONResponse:
        if error.advice:
            error = error.told_to(request.app.state.gate.presumed(request))
        return error_response(error)

    @app.exception_handler(HTTPException)
    async def starlettes(_: Request, error: HTTPException) -> JSONResponse:
        kind = NotFound if error.status_code in (404, 405) else InvalidInput
        return error_response(kind(f"{error.detail.rstrip('.')}."))

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]
        field = ".".join(part for part in first["loc"][1:] if isinstance(part, str))
        subject = f"`{field}`" if field else "The request's body"
        reason = (
            "There is no such field" if first["type"] == "extra_forbidden" else complaint(first)
        )
        return error_response(
            InvalidInput(f"{subject} is not valid. {reason}.", param=field or None)
        )
