"""Writes what reaches the engine to `record.jsonl`, one event a line."""

import dataclasses
import json
from pathlib import Path

import numpy as np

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


def record(event, **fields):
    with Path("record.jsonl").open("a") as file:
        file.write(json.dumps({"event": event, **_plain(fields)}, default=str) + "\n")


def record_request(message, text, tokenizer):
    prompt = dict(message.original_prompt)
    information = prompt.pop("additional_information", {})
    if conditioning := information.get("breeze_prompt"):
        decoded = {
            name.replace("_ids", "_text"): tokenizer.decode(ids)
            for name, ids in conditioning.items()
            if name.endswith("_ids")
        }
        information = information | {"breeze_prompt": conditioning | decoded}
    sampling = message.sampling_params_list[0]
    record(
        "request",
        id=message.request_id,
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
