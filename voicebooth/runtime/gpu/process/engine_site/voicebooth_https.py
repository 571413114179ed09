"""Keeps Gepard's codec off the network. It runs in the engine, which has this folder on its path.

NeMo 2.7 reads a speaker encoder from a fixed URL whenever the codec loads, past the hub's cache,
mirror and token. Only training uses it, and NeMo accepts a checkpoint without weights, so it is
given one. fsspec finds this module through the entry point in the folder beside it.
"""

import io
from typing import Any

import torch
from fsspec.implementations.http import HTTPFileSystem  # type: ignore[import-untyped]

_URL = "https://huggingface.co/Edresson/Speaker_Encoder_H_ASP/resolve/main/pytorch_model.bin"


class WithoutSpeakerEncoder(HTTPFileSystem):  # type: ignore[misc]
    def _open(self, path: str, *args: Any, **kwargs: Any) -> Any:
        if path != _URL:
            return super()._open(path, *args, **kwargs)
        checkpoint = io.BytesIO()
        torch.save({"model": {}}, checkpoint)
        checkpoint.seek(0)
        return checkpoint
