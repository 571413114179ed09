"""Patches to Gradio's private classes and its page, which are checked at the start."""

import inspect
import re
from collections.abc import Callable, Collection, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any, cast

import gradio as gr
from fastapi import Request, Response
from gradio import processing_utils
from gradio.block_function import BlockFunction
from gradio.blocks import Block
from gradio.components import Component
from gradio.components.api_component import Api
from gradio.context import Context
from gradio.routes import ORJSONResponse
from gradio.state_holder import SessionState
from gradio.utils import get_type_hints, oauth_token_requirement
from gradio_client.utils import value_is_file

from voicebooth.core.errors import InvalidInput, VoiceboothError
from voicebooth.core.extensions import BadExtension

Handler = BlockFunction
PageState = SessionState
Message = dict[str, Any]

# Gradio's routes that are the same for everyone.
PAGE_PATH, CONFIG_PATH = "", "/config"
_OPEN = (PAGE_PATH, CONFIG_PATH, "/gradio_api/info", "/theme.css", "/favicon.ico", "/robots.txt")
_OPEN_FOLDERS = ("/assets/", "/static/", "/svelte/")

TEMPLATE = Path(gr.__file__).parent / "templates" / "frontend" / "index.html"
_AFTER_CONFIG = b"<script data-gradio-mode>"
_CHARSET = b'<meta charset="utf-8" />'
_PREVIEW = re.compile(rb'<meta\s+(?:property="og|name="twitter):[^>]*>')
_REPLACEMENTS = {
    # Modules run in the order in which they stand, so ours runs before Gradio's.
    _AFTER_CONFIG: b'<script type="module" src="assets-vb/gradio.js"></script>' + _AFTER_CONFIG,
    # These two addresses would leave a proxy's prefix.
    b'<link rel="manifest" href="/manifest.json" />': b"",
    b'new URL(root || "/", window.location.href)': b'new URL(".", window.location.href)',
}
# The form of the messages that `run` makes and `static/gradio.js` passes on.
_PROTOCOL = "sse_v3"
# How the minified function begins that `static/gradio.js` slows down. JavaScript reads it too.
_STOPWATCH = r"\(\)=>\{[\w$]+\([\w$]+,\(performance\.now\(\)-[\w$()]+\)/1e3\)"

# What the handler that is running has said with `gr.Info` and its like.
_said: ContextVar[list[Message] | None] = ContextVar("said", default=None)
_move_files = processing_utils.async_move_files_to_cache


class UnknownGradio(VoiceboothError):
    """The installed Gradio is not made as this module expects."""

    def __init__(self, difference: str) -> None:
        super().__init__(
            f"Voicebooth cannot use Gradio {gr.__version__}: {difference}.",
            advice="Install the version in requirements.txt, or adapt page/gradio_internals.py.",
        )


def is_open(path: str) -> bool:
    return path in _OPEN or path.startswith(_OPEN_FOLDERS)


def mended(html: bytes, head: bytes) -> bytes:
    """Gradio's page with our script and `head`, and no address that leaves a proxy's prefix."""
    html = _PREVIEW.sub(b"", html)
    for old, new in (_REPLACEMENTS | {_CHARSET: _CHARSET + head}).items():
        if (count := html.count(old)) != 1:
            raise UnknownGradio(f"its page holds `{old.decode()}` {count} times, and not once")
        html = html.replace(old, new)
    return html


def adapt(page: gr.Blocks) -> None:
    """Call this once the page is mounted, since mounting writes its config anew."""
    mended(TEMPLATE.read_bytes(), b"")
    if page.config.get("protocol") != _PROTOCOL:
        raise UnknownGradio(f"its page does not speak {_PROTOCOL}")
    if "connect_heartbeat" not in page.config:
        raise UnknownGradio("its config has no `connect_heartbeat`")
    # With a `gr.State` on the page, every client would call a route that is closed.
    page.config["connect_heartbeat"] = False
    scripts = TEMPLATE.parent.glob("assets/statustracker-*.js")
    if not any(re.search(_STOPWATCH.encode(), script.read_bytes()) for script in scripts):
        raise UnknownGradio("its stopwatch is not written as expected")
    cast(Message, page.config)["voicebooth_stopwatch"] = _STOPWATCH
    _replace(page._queue, "log_message", _note)
    # Nothing enters the queue, and it would look for work a thousand times a second.
    _replace(page._queue, "start", lambda: None)
    _replace(processing_utils, "async_move_files_to_cache", _move_no_files)


def _replace(owner: object, name: str, new: object) -> None:
    if not hasattr(owner, name):
        raise UnknownGradio(f"it has no `{name}`")
    setattr(owner, name, new)


def page_being_built() -> gr.Blocks | None:
    return Context.root_block


def children_of(tabs: gr.Tabs) -> list[Block]:
    """The list itself, whose order is the page's."""
    return tabs.children


def endpoints_of(page: gr.Blocks) -> dict[object, Callable[..., Any]]:
    """What `gradio_client` may call, by number and by name, as clients use both."""
    return {
        key: event.fn
        for number, event in page.fns.items()
        if event.fn and event.api_visibility != "private"
        for key in (number, event.api_name)
    }


def claim_handlers(page: gr.Blocks, endpoints: Collection[object] = ()) -> dict[int, Handler]:
    """Make every Python function but `endpoints` the page's own, or raise if one cannot be."""
    for block in page.blocks.values():
        if fault := _fault_of_component(block):
            raise BadExtension(f"A `gr.{type(block).__name__}` on the page {fault}.")
    events = {number: event for number, event in page.fns.items() if number not in endpoints}
    for number, event in events.items():
        if fault := next(_faults_of(event), None):
            raise BadExtension(f"{name_of(event)} cannot be served, because {fault}.")
        if event.fn:
            # Its name could otherwise take that of a speech endpoint.
            event.api_name, event.api_visibility = f"handler-{number}", "private"
            # Only for a queued call does the page show errors and follow changes of state.
            event.queue = True
    return {number: event for number, event in events.items() if event.fn}


def name_of(event: Handler) -> str:
    function = event.renderable.fn if event.renderable else event.fn
    if not function:
        return f"A `{event.targets[0][1]}` event" if event.targets else "An event"
    function = inspect.unwrap(getattr(function, "func", function))
    code = getattr(function, "__code__", None)
    place = f" ({code.co_filename}, line {code.co_firstlineno})" if code else ""
    return f"The handler `{getattr(function, '__name__', function)}`{place}"


def _fault_of_component(block: Block) -> str | None:
    own_ending = {"time_to_live", "delete_callback"} & block.constructor_args.keys()
    if isinstance(block, gr.State) and own_ending:
        return f"sets `{min(own_ending)}`, which Voicebooth would ignore. Leave it out"
    if getattr(block, "server_fns", None) or isinstance(block, gr.DeepLinkButton | gr.LoginButton):
        return "needs a route of Gradio's that is closed. Leave it out"
    return None


def _faults_of(event: Handler) -> Iterator[str]:
    if event.renderable:
        yield "`gr.render` makes handlers that cannot be checked at the start. Use `visible`"
    for block in (*event.inputs, *event.outputs):
        if isinstance(block, Api):
            yield "`gr.api` would not know who is asking. Add a route to api/"
        elif isinstance(block, Component) and _carries_files(block):
            yield (
                f"`gr.{type(block).__name__}` carries files, and Gradio would keep those where "
                "anyone could read them. Send files through a route of api/"
            )
    if event.types_generator:
        yield "it is a generator. Return once, and chain further steps with `.then`"
    if event.tracks_progress:
        yield "`gr.Progress` would show nothing, as a call is answered only once. Leave it out"
    if event.batch:
        yield "`batch` would mix the calls of several people. Leave it out"
    if event.cancels:
        yield "`cancels` needs Gradio's own queue, which is closed. Leave it out"
    if event.validator:
        yield "`validator` needs Gradio's own queue, which is closed. Raise `gr.Error` instead"
    for _, trigger in event.targets:
        if trigger in ("stream", "unload"):
            yield f"`{trigger}` needs a lasting connection to Gradio, which is closed"
    if event.fn and _signs_in(event.fn):
        yield "nobody signs in through Gradio. Call `asker()` to learn who is asking"


def _carries_files(component: Component) -> bool:
    return not component.skip_api and value_is_file(component.api_info())


def _signs_in(function: Callable[..., Any]) -> bool:
    profiles = (gr.OAuthProfile, gr.OAuthProfile | None)
    hints = get_type_hints(function).values()  # type: ignore[no-untyped-call]
    return bool(oauth_token_requirement(function)) or any(hint in profiles for hint in hints)


def turns_of(handler: Handler) -> tuple[str, int | None]:
    """The group in which its calls take turns, and how many of them may run at once."""
    limit = handler.concurrency_limit
    return handler.concurrency_id, 1 if limit == "default" else limit


async def run(
    page: gr.Blocks,
    handler: Handler,
    call: Message,
    state: PageState,
    request: Request,
    said: list[Message],
) -> Message:
    """Run a `call` in the form in which the page posts it. Messages for the page go to `said`."""
    _refuse_files(call)
    token = _said.set(said)
    try:
        result = await page.process_api(
            handler,
            call["data"],
            state,
            gr.Request(request, session_hash=call["session_hash"]),
            # Without an id, `gr.Info` only prints.
            event_id=call["session_hash"],
            event_data=gr.EventData(page.blocks.get(call["trigger_id"]), call["event_data"]),
        )
    finally:
        _said.reset(token)
        # A copy of every value that passed, for links that we do not offer.
        state.config_values.clear()
    output = {name: result[name] for name in ("data", "changed_state_ids")}
    return {"msg": "process_completed", "success": True, "output": output}


def failure(error: gr.Error) -> Message:
    output = {name: getattr(error, name) for name in ("title", "duration", "visible")}
    output["error"] = error.message
    return {"msg": "process_completed", "success": False, "output": output}


def as_response(messages: list[Message]) -> Response:
    """Components give dates, arrays and NaN, which only Gradio's own encoder takes."""
    return ORJSONResponse(messages)


def _note(event_id: str, **note: Any) -> None:
    if (said := _said.get()) is not None:
        said.append({"msg": "log", **note})


async def _move_no_files(data: Any, *given: Any, **named: Any) -> Any:
    """Gradio would fetch or copy whatever is shaped like a file, in any value, in or out."""
    if _said.get() is not None:
        _refuse_files(data.model_dump() if hasattr(data, "model_dump") else data)
    return await _move_files(data, *given, **named)


def _refuse_files(value: object) -> None:
    if isinstance(value, dict):
        if "path" in value and "meta" in value:
            raise InvalidInput("A handler can neither take nor give a file. Leave the file out.")
        value = list(value.values())
    for part in value if isinstance(value, list | tuple) else ():
        _refuse_files(part)
