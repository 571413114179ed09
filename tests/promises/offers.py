"""What the importable Voicebooth offers to programs, as lines that a person can read.

A line is a name and, if the thing is called, its parameters: `voicebooth voices remove(name, /)`.
This also runs on a release's code, so it imports only by released paths.
"""

import inspect
import re
from inspect import Parameter, Signature

import httpx
import typer
from fastapi.routing import iter_route_contexts

from voicebooth.api.app import create_app
from voicebooth.cli.main import build_command
from voicebooth.core.extensions import BUILT_IN
from voicebooth.core.settings import Settings
from voicebooth.studio.studio import open_studio

SOURCE = BUILT_IN
PACKAGES = ["voicebooth"]

# Gradio serves these itself, so the app's own table lacks them.
_GRADIO_PAGES = ("/", "/config", "/gradio_api/info")
_POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
_NAMED = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)
_STARRED = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def commands(command=None, name="voicebooth"):
    """Each command with its arguments and required options, and then each of its flags."""
    command = command or typer.main.get_command(build_command())
    options = [each for each in command.params if each.param_type_name == "option"]
    arguments = [
        _parameter(each.name, Parameter.VAR_POSITIONAL)
        if each.nargs < 0
        else _parameter(each.name, Parameter.POSITIONAL_ONLY, each.required)
        for each in command.params
        if each not in options
    ]
    required = [_parameter(each.name, Parameter.KEYWORD_ONLY) for each in options if each.required]
    yield _line(name, arguments + required)
    for option in options:
        for flag in option.opts + option.secondary_opts:
            yield f"{name} {flag}" + ("" if option.is_flag else " VALUE")
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{name} {word}")


def settings():
    prefix = Settings.model_config["env_prefix"]
    return sorted(prefix + name.upper() for name in Settings.model_fields)


async def routes_and_endpoints(folder):
    """The HTTP routes, and the endpoints that `gradio_client` finds."""
    from voicebooth.page.mount import mount_page

    chosen = Settings(data_dir=folder / "data", engine_state_dir=folder, whisper_model="off")
    async with open_studio(chosen) as studio:
        mount_page(app := create_app(studio), studio)
        transport = httpx.ASGITransport(app)
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            pages = {path: await client.get(path) for path in _GRADIO_PAGES}
    routes = {("GET", path) for path, page in pages.items() if page.is_success}
    for route in iter_route_contexts(app.routes):
        if methods := getattr(route, "methods", None):
            routes |= {(method, route.path) for method in methods}
        elif route.path:
            routes.add(("GET", route.path + "/{file}"))
    endpoints = pages["/gradio_api/info"].json()["named_endpoints"]
    return (
        [f"{method} {path}" for method, path in sorted(routes, key=lambda route: route[::-1])],
        [_line(name, map(_client_parameter, e["parameters"])) for name, e in endpoints.items()],
    )


def lost(released, offered):
    """What has become of each `released` line that a program can no longer rely on."""
    now = {_key(line): line for line in offered}
    for line in released:
        if (found := now.get(_key(line))) is None:
            yield f"{line} is gone"
        elif "(" in line and line != found and (misfits := list(_misfits(line, found))):
            yield f"{_key(line)} {'; '.join(misfits)}.\n  was: {line}\n  now: {found}"


def _key(line):
    """A caller never writes the name of a path's placeholder."""
    return re.sub(r"\{[^}]*\}", "{}", line.partition("(")[0])


def _misfits(released, offered):
    if "(" not in offered:
        yield "can no longer be called"
        return
    if released.endswith(" async") != offered.endswith(" async"):
        yield "has changed between plain and async"
    before, now = _parameters_in(released), _parameters_in(offered)
    kinds = {each.kind for each in now}
    places = [each.name for each in now if each.kind in _POSITIONAL]
    names = [each.name for each in now if each.kind in _NAMED]
    always_given = set()
    for place, old in enumerate(before):
        heir = places[place] if old.kind in _POSITIONAL and place < len(places) else None
        if old.kind in _STARRED and old.kind not in kinds:
            yield f"no longer takes any number of `{old.name}`"
        elif old.kind in _NAMED and old.name not in names and Parameter.VAR_KEYWORD not in kinds:
            yield f"no longer takes `{old.name}` by name"
        elif old.kind in _POSITIONAL and not _keeps_its_place(old, heir, kinds):
            yield f"no longer takes `{old.name}` in place {place + 1}"
        if _is_required(old):
            always_given.add(heir or old.name)
    yield from (
        f"now requires `{new.name}`"
        for new in now
        if _is_required(new) and new.name not in always_given
    )


def _keeps_its_place(old, heir, kinds):
    if heir is None:
        return Parameter.VAR_POSITIONAL in kinds
    return heir == old.name or old.kind is Parameter.POSITIONAL_ONLY


def _is_required(parameter):
    return parameter.default is Parameter.empty and parameter.kind not in _STARRED


def _parameters_in(line):
    listed = line[line.index("(") + 1 : line.rindex(")")]
    return list(inspect.signature(eval(f"lambda {listed}: None")).parameters.values())


def _parameter(name, kind, required=True):
    return Parameter(name, kind, default=Parameter.empty if required else ...)


def _client_parameter(listed):
    required = not listed["parameter_has_default"]
    return _parameter(listed["parameter_name"], Parameter.POSITIONAL_OR_KEYWORD, required)


def _line(name, parameters):
    bare = [_parameter(p.name, p.kind, p.default is Parameter.empty) for p in parameters]
    return name + str(Signature(bare)).replace("=Ellipsis", "=...")
