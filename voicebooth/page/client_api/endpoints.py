"""One endpoint for each model tab, whose parameters are the settings of its models."""

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any

import gradio as gr
from gradio.events import api
from pydantic import TypeAdapter

from voicebooth.api.speech.aliases import DEFAULT_VOICE
from voicebooth.models import request_type
from voicebooth.models.request import SpeechRequest
from voicebooth.page.form import Form
from voicebooth.runtime.pool import EnginePool

_TYPES = {"number": float, "integer": int, "boolean": bool, "array": list[float]}


def add_endpoint(form: Form, pool: EnginePool) -> None:
    """Named after the tab. Its function gathers the parameters that were given, by name."""
    models = list(form.engines)
    usual = next((name for name in models if pool.has_engine(name)), models[0])
    types: dict[str, Any] = {}
    for kind in (request_type(model) for model in form.engines.values()):
        types |= {name: _type_of(kind, name) for name in kind.model_fields}
    parameters = [_parameter("text", str, Parameter.empty), _parameter("voice", str, DEFAULT_VOICE)]
    parameters += [_parameter(n, types[n], None) for n in types if n not in ("text", "voice")]
    parameters.append(_parameter("model", str, usual))
    if "ref_audio" in types:
        parameters.append(_parameter("consent", bool, False))
    api(
        _gatherer(Signature(parameters, return_annotation=gr.FileData)),
        api_name=form.name,
        api_description=f"Speak a text with {' or '.join(models)}, and get a WAV file.",
    )


def _gatherer(signature: Signature) -> Callable[..., dict[str, Any]]:
    def gather(*values: Any, **named: Any) -> dict[str, Any]:
        bound = signature.bind(*values, **named)
        bound.apply_defaults()
        return {name: value for name, value in bound.arguments.items() if value is not None}

    gather.__signature__ = signature  # type: ignore[attr-defined]
    gather.__annotations__ = {name: p.annotation for name, p in signature.parameters.items()}
    return gather


def _parameter(name: str, annotation: Any, default: object) -> Parameter:
    return Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=default, annotation=annotation)


def _type_of(kind: type[SpeechRequest], name: str) -> Any:
    if name in kind.clip_fields:
        return gr.FileData
    annotation: Any = kind.model_fields[name].annotation
    field = TypeAdapter(annotation).json_schema()
    described = field.get("anyOf", [field])[0]["type"]
    return _TYPES.get(described, str)
