"""What an outside server's failure means, from the many ways in which servers report one."""

import json
import math
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from voicebooth.core.errors import (
    Busy,
    EngineFailed,
    EngineRefused,
    EngineUnavailable,
    VoiceboothError,
)

_LONGEST_REASON = 400
_USUAL_WAIT_S, _LONGEST_WAIT_S = 5, 600


def refusal(name: str, status: int, headers: Mapping[str, str], said: str) -> VoiceboothError:
    """`said` is the reply's body, without our key."""
    subject, reason = f"The outside server {name}", reason_in(said)
    if status < 400:
        return EngineUnavailable(
            f"{subject} redirects to another address, which is not followed.",
            advice="Give that address in --engine.",
        )
    if status in (401, 403):
        return EngineUnavailable(
            f"{subject} wants a key, or another one.",
            advice=f"Set VOICEBOOTH_ENGINE_KEY to {name}=KEY.",
        )
    # OpenAI answers 429 for an empty account too, and no wait cures that.
    if status == 402 or "insufficient_quota" in said:
        return EngineUnavailable(f"{subject} wants payment: {reason}.")
    if status == 429:
        wait_s = _wait_s(headers.get("Retry-After", ""))
        return Busy(f"{subject} is at its limit. Try again in {wait_s} s.", retry_after_s=wait_s)
    if status in (404, 405):
        return EngineUnavailable(
            f"{subject} has no such route, model or voice: {reason}.",
            advice="Check its URL and VOICEBOOTH_ENGINE_MODEL.",
        )
    if status in (408, 502, 503, 504):
        return EngineUnavailable(f"{subject} is not ready (HTTP {status}): {reason}.")
    if status < 500:
        return EngineRefused(f"{subject} refused the request: {reason}.")
    return failure(name, reason)


def failure(name: str, reason: str) -> EngineFailed:
    return EngineFailed(f"The outside server {name} failed while speaking: {reason}.")


def reason_in(said: str) -> str:
    try:
        reason = _words(json.loads(said))
    except (ValueError, RecursionError):
        reason = "it sent a web page" if said.lstrip().startswith("<") else said
    # It is printed in a terminal, which would act on control characters.
    shown = "".join(c if c.isprintable() else " " for c in reason[:_LONGEST_REASON])
    return " ".join(shown.split()).rstrip(".") or "it gave no reason"


def _words(found: object) -> str:
    """OpenAI nests them in `error`, and FastAPI in `detail`, as text or as a list of complaints."""
    if isinstance(found, list):
        return "; ".join(map(_words, found))
    if not isinstance(found, dict):
        return str(found or "")
    if "msg" in found and isinstance(place := found.get("loc"), list) and place:
        return f"`{place[-1]}`: {found['msg']}"
    return _words(next(filter(None, map(found.get, ("message", "detail", "error"))), None))


def _wait_s(retry_after: str) -> int:
    """The header holds seconds or a date."""
    wait_s = _USUAL_WAIT_S
    with suppress(ValueError, OverflowError):
        wait_s = math.ceil(parsedate_to_datetime(retry_after).timestamp() - time.time())
    with suppress(ValueError, OverflowError):
        wait_s = math.ceil(float(retry_after))
    return min(max(1, wait_s), _LONGEST_WAIT_S)
