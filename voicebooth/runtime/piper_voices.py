"""Fetching Piper's voices from the hub, and keeping the last few in memory."""

import asyncio
import json
import os
import threading
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from voicebooth.core.errors import EngineUnavailable, InvalidInput
from voicebooth.core.limits import MEGABYTE
from voicebooth.runtime.base import Waiting

if TYPE_CHECKING:
    from piper import PiperVoice

_KEPT_IN_MEMORY = 4
# Enough for most sentences. Fresh pages would slow each by a third.
_WORKING_MB = 96
_sharing = threading.Lock()


@cache
def why_piper_cannot_load() -> str | None:
    # ONNX Runtime, which Piper imports, would otherwise report its use to its makers.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import piper.espeakbridge  # noqa: F401
    except (ImportError, OSError) as error:
        return f"Piper cannot load on this machine: {error}. Reinstall piper-tts and onnxruntime."
    return None


def piper_problem() -> EngineUnavailable | None:
    why = why_piper_cannot_load()
    return EngineUnavailable("Piper is not working.", advice=why) if why else None


@cache
def _share_memory() -> None:
    """All voices work in one block. Only what a long sentence needs beyond it is given back."""
    import onnxruntime as ort

    arena = ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR
    # It also grows by such blocks, since the C library would keep smaller ones for itself.
    sizes = ("initial_chunk_size_bytes", "initial_growth_chunk_size_bytes")
    ort.create_and_register_allocator(
        ort.OrtMemoryInfo("Cpu", arena, 0, ort.OrtMemType.DEFAULT),
        ort.OrtArenaCfg(dict.fromkeys(sizes, _WORKING_MB * MEGABYTE)),
    )


def open_voice(model: str, config: str) -> "PiperVoice":
    """Not `PiperVoice.load`, whose session keeps the memory of its longest sentences for good."""
    import onnxruntime
    from piper import PiperConfig, PiperVoice

    options, giving_back = onnxruntime.SessionOptions(), onnxruntime.RunOptions()
    with _sharing:
        _share_memory()
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.use_env_allocators", "1")
    giving_back.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    session.run = partial(session.run, run_options=giving_back)
    return PiperVoice(session, PiperConfig.from_dict(json.loads(Path(config).read_bytes())))


def _hub_path(name: str) -> str:
    locale, speaker, quality = name.split("-")
    return f"{locale.partition('_')[0]}/{locale}/{speaker}/{quality}/{name}.onnx"


class Loading:
    """One voice on its way into memory. Everyone who wants it waits on the same task."""

    def __init__(self, repository: str, name: str) -> None:
        self._repository = repository
        self._name = name
        self._bytes_done = 0.0
        self._bytes_total = 0.0
        self.task = asyncio.create_task(asyncio.to_thread(self._load))

    def waiting(self) -> Waiting:
        if self._bytes_done >= self._bytes_total:
            return Waiting(f"Loading the voice {self._name}")
        size = f"{self._bytes_done / 1e6:.0f} of {self._bytes_total / 1e6:.0f} MB"
        return Waiting(f"Downloading {self._name}: {size}", self._bytes_done / self._bytes_total)

    def _load(self) -> "PiperVoice":
        if problem := piper_problem():
            raise problem
        from huggingface_hub.errors import RemoteEntryNotFoundError

        try:
            config = self._fetch(f"{_hub_path(self._name)}.json")
            return open_voice(self._fetch(_hub_path(self._name)), config)
        except RemoteEntryNotFoundError as error:
            raise InvalidInput(
                f"There is no Piper voice called {self._name}. See the list at "
                f"huggingface.co/{self._repository}.",
                param="voice",
            ) from error
        except Exception as error:
            raise EngineUnavailable(
                f"The Piper voice {self._name} could not be fetched or loaded "
                f"({type(error).__name__}). Check its name, then try again.",
                advice="Its first use needs a connection to huggingface.co.",
            ) from error

    def _fetch(self, path: str) -> str:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
        from tqdm import tqdm

        cached = try_to_load_from_cache(self._repository, path)
        if isinstance(cached, str):
            return cached
        loading = self

        class Progress(tqdm):  # type: ignore[misc]
            def __init__(self, **options: Any) -> None:
                super().__init__(disable=True)
                loading._bytes_done = options.get("initial") or 0
                loading._bytes_total = options.get("total") or 0

            def update(self, n: float = 1) -> None:
                loading._bytes_done += n

        return str(hf_hub_download(self._repository, path, tqdm_class=Progress))


class PiperVoices:
    def __init__(self, repository: str) -> None:
        self._repository = repository
        self._recent: dict[str, Loading] = {}
        # Why the last load failed, while no voice is loaded.
        self.problem: EngineUnavailable | None = None

    def load(self, name: str) -> Loading:
        loading = self._recent.pop(name, None)
        if loading is None:
            loading = Loading(self._repository, name)
            loading.task.add_done_callback(lambda task: self._settle(name, task))
        self._recent[name] = loading
        if len(self._recent) > _KEPT_IN_MEMORY:
            del self._recent[next(iter(self._recent))]
        return loading

    def is_downloaded(self, name: str) -> bool:
        from huggingface_hub import try_to_load_from_cache

        return isinstance(try_to_load_from_cache(self._repository, _hub_path(name)), str)

    def _settle(self, name: str, task: "asyncio.Task[PiperVoice]") -> None:
        self.problem = None
        if not task.cancelled() and (error := task.exception()):
            self._recent.pop(name, None)
            if isinstance(error, EngineUnavailable) and not self._recent:
                self.problem = error
