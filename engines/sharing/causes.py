"""Why a start failed, as told by its log."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from core.errors import EngineUnavailable


@dataclass(frozen=True)
class Cause:
    """`advice` is read by visitors too. `{hub}` in it stands for the model's page."""

    sign: str
    advice: str


OUT_OF_MEMORY = Cause(
    r"CUDA out of memory|CUDA error: out of memory|OutOfMemoryError|CUBLAS_STATUS_ALLOC_FAILED"
    r"|No available memory for the cache|larger than the available KV cache memory"
    r"|ValueError: Free memory on device",
    "the GPU has too little memory for it. Stop other programs on the GPU, or use a larger card",
)
# Where a log shows several, the earlier one is taken for the cause of the later.
_CAUSES = (
    OUT_OF_MEMORY,
    Cause(
        r"No CUDA GPUs are available|Found no NVIDIA driver|Failed to infer device type"
        r"|NVIDIA driver on your system is too old|CUDA driver version is insufficient",
        "the engine found no GPU that it can use. It needs an NVIDIA GPU with a driver for CUDA 13",
    ),
    Cause(
        r"GatedRepoError|(?:Cannot access|access a) gated repo",
        "its weights are gated. Accept the terms on {hub}, and set HF_TOKEN to your token",
    ),
    Cause(
        r"needs NeMo|No module named 'nemo",
        "NeMo is missing from the engine's environment. `make run-gpu` installs it",
    ),
    Cause(
        r"vllm-omni\[indextts2\]",
        "the engine's environment lacks the vllm-omni[indextts2] extra. `make run-gpu` installs it",
    ),
    Cause(
        r"unrecognized arguments:.*--omni|No module named 'vllm",
        "the `vllm` command has no vLLM-Omni. `make run-gpu` installs it",
    ),
    Cause(
        r"Bus error|SIGBUS|exit ?code[ :=]*-7\b"
        r"|(?:shm|[Ss]hared.?[Mm]emory).*(?:No space left|[Ii]nsufficient)"
        r"|(?:No space left|[Ii]nsufficient).*(?:shm|[Ss]hared.?[Mm]emory)",
        "/dev/shm is too small for its stages to talk through. Give the container `--ipc=host` "
        "or `--shm-size=8g`",
    ),
    Cause(r"No space left on device", "the disk is full. Free some space for its weights"),
    Cause(
        r"RepositoryNotFoundError|Invalid repository ID or local directory"
        r"|Cannot find any model weights|does not appear to have a file named"
        r"|is missing from local bundle",
        "its weights were not found. Check the folder or hub id, and HF_TOKEN if they are private",
    ),
    Cause(
        r"LocalEntryNotFoundError|IncompleteSnapshotError|OfflineModeIsEnabled|HfHubHTTPError",
        "its weights are missing and could not be downloaded. Check the connection to the "
        "Hugging Face hub",
    ),
)


class StartFailed(EngineUnavailable):
    """`message` is fit for anyone. The end of the log is added only for the owner."""

    def __init__(self, message: str, *, out_of_memory: bool = False) -> None:
        super().__init__(message)
        self.out_of_memory = out_of_memory


def cause_in(line: str) -> Cause | None:
    return next((cause for cause in _CAUSES if re.search(cause.sign, line)), None)


def explain(title: str, hub: str, seen: Collection[Cause], otherwise: str) -> StartFailed:
    cause = next((cause for cause in _CAUSES if cause in seen), None)
    advice = cause.advice.format(hub=hub) if cause else otherwise
    return StartFailed(f"{title} could not start: {advice}.", out_of_memory=cause is OUT_OF_MEMORY)
