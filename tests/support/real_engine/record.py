"""Writes what reaches the engine to `record.jsonl`, and the samples that leave it beside that."""

import dataclasses
import functools
import json
import os
from contextlib import aclosing
from pathlib import Path

import numpy as np
from vllm_omni.engine.async_omni_engine import AsyncOmniEngine
from vllm_omni.engine.orchestrator import Orchestrator
from vllm_omni.engine.stage_init_utils import build_engine_args_dict_from_omni_stage_config
from vllm_omni.entrypoints.openai.serving_speech import OmniOpenAIServingSpeech

from tests.support.real_engine.toys.parts import byte_tokenizer

SAMPLING_FIELDS = (
    "temperature",
    "top_p",
    "top_k",
    "repetition_penalty",
    "max_tokens",
    "seed",
    "extra_args",
)
LONGEST_STRING_KEPT = 10_000


def install():
    texts = {}

    @_before(AsyncOmniEngine, "_bootstrap_orchestrator")
    def start(engine, *_):
        stages = [
            build_engine_args_dict_from_omni_stage_config(stage, engine.model)
            for stage in engine.stage_configs
        ]
        record("start", model=engine.model, stages=stages)
        if os.environ.get("REAL_ENGINE_RESOLVE_ONLY"):
            os._exit(0)

    # Most prompts reach the engine as token ids.
    @_before(OmniOpenAIServingSpeech, "_prepare_speech_generation")
    def note_text(_, request, request_id=None, **__):
        texts[request_id] = request.input

    @_before(Orchestrator, "_handle_add_request")
    def request(_, message):
        # The engine adds a part of its own to the server's id.
        name = message.request_id.rsplit("-", 1)[0]
        record_request(name, message, texts.pop(name))

    @_before(Orchestrator, "_handle_abort")
    def abort(orchestrator, message):
        for request_id in orchestrator.request_states.keys() & set(message.request_ids):
            record("abort", id=request_id.rsplit("-", 1)[0])

    generate = OmniOpenAIServingSpeech._generate_audio_chunks

    async def keeping_samples(server, outputs, request_id, *arguments, **options):
        with Path(f"{request_id}.pcm").open("wb", buffering=0) as file:
            async with aclosing(
                generate(server, outputs, request_id, *arguments, **options)
            ) as sent:
                async for chunk in sent:
                    file.write(chunk)
                    yield chunk

    OmniOpenAIServingSpeech._generate_audio_chunks = keeping_samples


def _before(owner, name):
    """Has the decorated function called with the arguments of each call of that method."""
    method = getattr(owner, name)

    def attach(watcher):
        @functools.wraps(method)
        def watched(*arguments, **options):
            watcher(*arguments, **options)
            return method(*arguments, **options)

        setattr(owner, name, watched)

    return attach


def record(event, **fields):
    with Path("record.jsonl").open("a") as file:
        file.write(json.dumps({"event": event, **_plain(fields)}, default=str) + "\n")


def record_request(request_id, message, text):
    prompt = dict(message.original_prompt)
    information = prompt.pop("additional_information", {})
    if conditioning := information.get("breeze_prompt"):
        decoded = {
            name.replace("_ids", "_text"): byte_tokenizer().decode(ids)
            for name, ids in conditioning.items()
            if name.endswith("_ids")
        }
        information = information | {"breeze_prompt": conditioning | decoded}
    sampling = message.sampling_params_list[0]
    record(
        "request",
        id=request_id,
        text=text,
        prompt_tokens=len(prompt["prompt_token_ids"]),
        information=information,
        clips=prompt.get("multi_modal_data", {}).get("audio", []),
        sampling={name: getattr(sampling, name) for name in SAMPLING_FIELDS},
    )


def _plain(value):
    """`value` for JSON, with each waveform reduced to its length and level."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = vars(value)
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if _is_waveform(value):
        samples = np.asarray(value, dtype=float)
        return {"samples": samples.size, "rms": float(np.sqrt(np.mean(samples**2)))}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value[:LONGEST_STRING_KEPT] if isinstance(value, str) else value


def _is_waveform(value):
    long_list = isinstance(value, list) and len(value) > 100 and isinstance(value[0], float)
    return long_list or hasattr(value, "shape")
