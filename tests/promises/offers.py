"""What the importable Voicebooth offers to programs, as lines that a person can read.

A line is a name and, if the thing is called, its parameters: `studio.take:Take.samples_in(ms)`.
This also runs on a release's code, so it imports only by released paths.
"""

import ast
import dataclasses
import inspect
import pkgutil
import re
import tomllib
from enum import Enum
from functools import cache
from importlib import import_module
from inspect import Parameter, Signature
from pathlib import Path

import httpx
import typer
from fastapi.routing import iter_route_contexts
from pydantic import BaseModel

import core
from api.app import create_app
from cli.main import build_command
from core.settings import Settings
from studio.studio import open_studio

SOURCE = Path(core.__file__).parents[1]
_BUILD = tomllib.loads((SOURCE / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["hatch"]
PACKAGES = _BUILD["build"]["targets"]["wheel"]["packages"]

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
    from ui.page import mount_page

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


def python_names():
    """Every module, the public names that it defines, and their public members."""
    for package in map(import_module, PACKAGES):
        inside = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
        for module in [package, *(import_module(found.name) for found in inside)]:
            yield module.__name__
            for name in _defined_in(module):
                yield from _described(f"{module.__name__}:{name}", getattr(module, name))


def python_names_at(released):
    """What is found by importing those lines' names, wherever each is defined now."""
    for path in dict.fromkeys(re.match(r"[\w.]+(:\w+)?", line)[0] for line in released):
        module_name, _, name = path.partition(":")
        try:
            module = import_module(module_name)
        except ModuleNotFoundError:
            continue
        if not name:
            yield path
        elif hasattr(module, name):
            yield from _described(path, getattr(module, name))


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


def _defined_in(module):
    names = list(getattr(module, "__all__", ()))
    for node in ast.parse(Path(module.__file__).read_text(encoding="utf-8")).body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.append(node.name)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = getattr(node, "targets", None) or [node.target]
            names += [n.id for each in targets for n in ast.walk(each) if isinstance(n, ast.Name)]
    return _public(names)


def _described(path, thing):
    if not (inspect.isclass(thing) and _is_ours(thing)):
        yield _callable_or_value(path, thing)
        return
    yield _constructor(path, thing)
    for name in _public(name for base in thing.__mro__ for name in _members_of(base)):
        is_method = inspect.isfunction(inspect.getattr_static(thing, name, None))
        yield _callable_or_value(f"{path}.{name}", getattr(thing, name, None), is_method)


def _callable_or_value(path, thing, takes_self=False):
    if not inspect.isfunction(inspect.unwrap(getattr(thing, "__func__", thing))):
        return path
    parameters = list(inspect.signature(thing).parameters.values())[takes_self:]
    return _line(path, parameters) + " async" * inspect.iscoroutinefunction(thing)


def _constructor(path, kind):
    """Parameters are listed only where we chose them, and not Python or a library."""
    if issubclass(kind, BaseModel):
        fields = [(name, field.is_required()) for name, field in kind.model_fields.items()]
        return _line(path, [_parameter(n, Parameter.KEYWORD_ONLY, needed) for n, needed in fields])
    is_record = dataclasses.is_dataclass(kind) or hasattr(kind, "_fields")
    if is_record or (_is_ours(kind.__init__) and not issubclass(kind, Enum)):
        return _line(path, inspect.signature(kind).parameters.values())
    return path


@cache
def _members_of(kind):
    """What the class's own body defines, and what its methods set on `self`."""
    if not _is_ours(kind):
        return []
    definition = _classes_in(inspect.getfile(kind))[kind.__name__]
    names = []
    for node in definition.body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            names.append(node.name)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            names += [each.id for each in getattr(node, "targets", None) or [node.target]]
    for node in ast.walk(definition):
        match node:
            case ast.Attribute(value=ast.Name(id="self"), ctx=ast.Store()):
                names.append(node.attr)
    return names


@cache
def _classes_in(file):
    nodes = ast.walk(ast.parse(Path(file).read_text(encoding="utf-8")))
    return {node.name: node for node in nodes if isinstance(node, ast.ClassDef)}


def _is_ours(thing):
    return (getattr(thing, "__module__", None) or "").partition(".")[0] in PACKAGES


def _public(names):
    return sorted({name for name in names if not name.startswith("_")})
