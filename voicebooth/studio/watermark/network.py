"""PerTh's networks in numpy. Only the weights come from `resemble-perth`, which needs torch."""

import pickle
from collections import OrderedDict
from functools import cache
from importlib.metadata import distribution
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_CHECKPOINT = "perth/perth_net/pretrained/implicit/perth_net_250000.pth.tar"
_LAYERS = 7
_LEAK = 0.01


def run_network(name: str, frames: Floats) -> Floats:
    """Convolutions over time. It takes a row for each frame, and gives one."""
    for number, (weights, bias) in enumerate(layers_of(name)):
        if number:
            frames = np.maximum(frames, _LEAK * frames)
        count, channels = frames.shape
        reach = weights.shape[0] // channels // 2
        padded = np.zeros((count + 2 * reach, channels), np.float32)
        padded[reach : reach + count] = frames
        patches = sliding_window_view(padded.ravel(), weights.shape[0])[::channels]
        frames = np.ascontiguousarray(patches) @ weights + bias
    return frames


@cache
def layers_of(name: str) -> list[tuple[Floats, Floats]]:
    """Each layer's bias, and its weights with a row for every tap and input channel."""
    with ZipFile(str(distribution("resemble-perth").locate_file(_CHECKPOINT))) as archive:
        with archive.open("archive/data.pkl") as file:
            index = _Index(file).load()["model"]

        def tensor(number: int, kind: str) -> Floats:
            key, shape = index[f"{name}.{number}.conv.{kind}"]
            return np.frombuffer(archive.read(f"archive/data/{key}"), "<f4").reshape(shape)

        pairs = ((tensor(number, "weight"), tensor(number, "bias")) for number in range(_LAYERS))
        return [(weights.T.reshape(-1, len(bias)), bias) for weights, bias in pairs]


class _Index(pickle.Unpickler):
    """Reads a torch checkpoint's tensors as their files and shapes. It imports nothing."""

    def find_class(self, module: str, name: str) -> Any:
        if name == "_rebuild_tensor_v2":
            return lambda key, _offset, shape, *_: (key, shape)
        return OrderedDict if name == "OrderedDict" else None

    def persistent_load(self, storage: Any) -> Any:
        return storage[2]
