"""Why a start failed, as told by its log."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from voicebooth.core.errors import EngineUnavailable

SEE_LOG = "The log in the Engines tab says more."
# The preflight gives these too, where it sees the fault coming.
GET_COMPILER = "Install one: on Debian or Ubuntu, `apt install build-essential`."
GET_DRIVER = "Install NVIDIA's driver 580 or newer."
GET_SHARED_MEMORY = "Give the container `--ipc=host` or `--shm-size=8g`."
GET_DISK = "Free some space, or set HF_HOME to a folder on another disk."
GET_ENGINE = "`make run-gpu` installs it."


@dataclass(frozen=True)
class Cause:
    """Visitors read `reason` too. `{hub}` in the owner's `advice` stands for the model's page."""

    sign: str
    reason: str
    advice: str


OUT_OF_MEMORY = Cause(
    r"CUDA out of memory|CUDA error: out of memory|OutOfMemoryError|CUBLAS_STATUS_ALLOC_FAILED"
    r"|No available memory for the cache|larger than the available KV cache memory"
    r"|ValueError: Free memory on device",
    "the GPU has too little memory for it",
    "Stop other programs on the GPU, or use a larger card.",
)
# Where a log shows several, the earlier one is taken for the cause of the later.
_CAUSES = (
    OUT_OF_MEMORY,
    Cause(
        r"NVIDIA driver on your system is too old|CUDA driver version is insufficient"
        r"|PTX was compiled with an unsupported toolchain"
        r"|unsupported display driver / cuda driver combination"
        r"|forward compatibility was attempted",
        "the GPU's driver is too old for CUDA 13",
        GET_DRIVER,
    ),
    Cause(
        r"libcuda\.so\.1: cannot open|libcuda\.so cannot found|directory: '/sbin/ldconfig'",
        "the driver's CUDA library was not found",
        "Run `ldconfig`, or set TRITON_LIBCUDA_PATH to the folder of libcuda.so.1. "
        "A container needs `compute` among its NVIDIA_DRIVER_CAPABILITIES.",
    ),
    Cause(
        r"No CUDA GPUs are available|Found no NVIDIA driver|Failed to infer device type"
        r"|NVMLError_(?:InvalidArgument|NotFound)",
        "the engine found no GPU that it can use",
        "Check CUDA_VISIBLE_DEVICES, and run `voicebooth preflight`.",
    ),
    Cause(
        r"Bfloat16 is only supported on GPUs|no kernel image is available",
        "this GPU is too old for it",
        "It needs compute capability 8.0, as on an L4, an A10G or an RTX 30 card.",
    ),
    Cause(
        r"Could not find nvcc|nvcc: (?:command )?not found",
        "a part of the engine wants the CUDA toolkit",
        "Unset VLLM_USE_FLASHINFER_SAMPLER, or install the toolkit for CUDA 13.0.",
    ),
    Cause(
        r"fatal error: '?(?:Python|\S*pyconfig)\.h",
        "Python's headers are missing",
        "Install them for the engine's Python, as with `apt install python3-dev`.",
    ),
    Cause(
        r"Failed to find C compiler|No working C\+\+ compiler"
        r"|fatal error: '?(?:dlfcn|stdio|stdlib)\.h",
        "the machine has no working compiler",
        GET_COMPILER,
    ),
    Cause(
        r"GatedRepoError|(?:Cannot access|access a) gated repo",
        "its weights are gated",
        "Accept the terms on {hub}, and set HF_TOKEN to your token.",
    ),
    Cause(
        r"needs NeMo|No module named 'nemo",
        "NeMo is missing from the engine's environment",
        GET_ENGINE,
    ),
    Cause(
        r"vllm-omni\[indextts2\]",
        "the engine's environment lacks the vllm-omni[indextts2] extra",
        GET_ENGINE,
    ),
    Cause(
        r"unrecognized arguments:.*--omni|No module named 'vllm",
        "the `vllm` command has no vLLM-Omni",
        GET_ENGINE,
    ),
    Cause(
        r"Bus error|SIGBUS|exit ?code[ :=]*-7\b"
        r"|(?:shm|[Ss]hared.?[Mm]emory).*(?:No space left|[Ii]nsufficient)"
        r"|(?:No space left|[Ii]nsufficient).*(?:shm|[Ss]hared.?[Mm]emory)",
        "/dev/shm is too small for its stages to talk through",
        GET_SHARED_MEMORY,
    ),
    Cause(r"No space left on device|Disk quota exceeded", "the disk is full", GET_DISK),
    Cause(
        r"Error.*Speaker_Encoder_H_ASP",
        "its codec could not fetch a file from huggingface.co",
        "Voicebooth spares it that through PYTHONPATH, so VOICEBOOTH_VLLM_COMMAND must pass "
        "that variable on.",
    ),
    Cause(
        r"did not resolve to a registered Omni pipeline",
        "the engine cannot tell which model these weights are",
        "Check the model and the folder or hub id that `--checkpoint` names.",
    ),
    Cause(
        r"is missing from local bundle|IndexTTS.* checkpoint '.*' not found"
        r"|(?:stat file|matrix) not found in|QwenEmotion could not be loaded"
        r"|Could not resolve (?:bpe\.model|IndexTTS 2\.5 tokenizer)",
        "a file is missing from its weights",
        "The log names it. Copy it into the folder, or let Voicebooth reach the hub.",
    ),
    Cause(
        r"RepositoryNotFoundError|Invalid repository ID or local directory"
        # Most models have no speech_tokenizer/, and every start of theirs warns of that.
        r"|Cannot find any model weights|does not appear to have a file named (?!speech_tokenizer)",
        "its weights were not found",
        "Check the folder or hub id, and HF_TOKEN if they are private.",
    ),
    Cause(
        r"LocalEntryNotFoundError|IncompleteSnapshotError|OfflineModeIsEnabled|HfHubHTTPError"
        r"|httpx\.ConnectError|Could not load Wav2Vec2-BERT",
        "its weights are missing and could not be downloaded",
        "Check the connection to the Hugging Face hub.",
    ),
    Cause(
        r"The engine was ended by SIGKILL",
        "its engine was killed",
        "Linux does that when the machine's own memory runs out. Stop other programs.",
    ),
)


class StartFailed(EngineUnavailable):
    """Only the owner is given the `advice`, and after it the end of the log."""

    def __init__(self, message: str, *, out_of_memory: bool = False, advice: str = "") -> None:
        super().__init__(message, advice=advice)
        self.out_of_memory = out_of_memory


def cause_in(line: str) -> Cause | None:
    return next((cause for cause in _CAUSES if re.search(cause.sign, line)), None)


def explain(title: str, hub: str, seen: Collection[Cause], otherwise: Cause) -> StartFailed:
    cause = next((cause for cause in _CAUSES if cause in seen), otherwise)
    return StartFailed(
        f"{title} could not start: {cause.reason}.",
        out_of_memory=cause is OUT_OF_MEMORY,
        advice=cause.advice.replace("{hub}", hub),
    )
