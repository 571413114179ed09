"""Asks vLLM what it would do on an NVIDIA card that is only described.

Reads a JSON list of questions from standard input, and writes the answers to the file named.
Only the driver is stood in, so vLLM finds its real CUDA platform and loads its real extensions.
Each question is answered in a fork, under its own `environment` and `capability`.
"""

import ctypes
import dataclasses
import functools
import importlib.util
import json
import os
import pkgutil
import runpy
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

import torch

from tests.support.real_engine import importing

# These load only beside the system's libGL and ffmpeg, which a plain machine does not have.
UNLOADABLE = ("cv2", "torchcodec.decoders")
SHARED_IMPORTS = (
    "vllm.v1.attention.backends.flash_attn",
    "vllm.v1.attention.backends.flashinfer",
    "vllm.v1.attention.backends.flex_attention",
    "vllm.v1.attention.backends.triton_attn",
    "vllm_omni.diffusion.attention.layer",
    "vllm_omni.worker.gpu_ar_worker",
    "tests.support.real_engine.serving",
)
HEAD_SIZES = (64, 128, 256)

card = {"capability": (8, 0)}


def load_by_path(name, path):
    spec = importlib.util.spec_from_file_location(name, path)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def load_empty_driver():
    """vLLM's extensions link to libcuda. Bound lazily, they load beside one with nothing in it."""
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "libcuda.so.1")
        flags = ["-shared", f"-Wl,-soname,{library.name}", "-x", "c"]
        subprocess.run(["cc", *flags, os.devnull, "-o", library], check=True)
        ctypes.CDLL(library)
    sys.setdlopenflags(os.RTLD_LAZY)


def describe_machine():
    """Importing any part of vLLM settles its platform, so its NVML binding is loaded by path."""
    folder = Path(importlib.util.find_spec("vllm").origin).with_name("third_party")
    package = load_by_path("vllm.third_party", folder / "__init__.py")
    nvml = package.pynvml = load_by_path("vllm.third_party.pynvml", folder / "pynvml.py")
    nvml.nvmlInit = nvml.nvmlShutdown = lambda: None
    nvml.nvmlDeviceGetCount = lambda: 1
    nvml.nvmlDeviceGetHandleByIndex = lambda index: index
    nvml.nvmlDeviceGetName = lambda *_: "Described card"
    nvml.nvmlDeviceGetCudaComputeCapability = lambda *_: card["capability"]
    sys.modules.update(dict.fromkeys(UNLOADABLE))
    # vLLM-Omni's platform asks torch.
    torch.cuda.get_device_capability = nvml.nvmlDeviceGetCudaComputeCapability
    torch.cuda.get_device_name = nvml.nvmlDeviceGetName


def sampler():
    from vllm.v1.sample.ops.topk_topp_sampler import flashinfer_sampler_supported

    return flashinfer_sampler_supported()


def attention(stages):
    """The back ends that the stages with a cache would pick, for any usual size of head."""
    from vllm.config import AttentionConfig, DeviceConfig, VllmConfig, set_current_vllm_config
    from vllm.platforms import current_platform
    from vllm.v1.attention.selector import get_attn_backend

    dtype = current_platform.supported_dtypes[0]
    picked = set()
    for stage in stages:
        if stage["worker_type"] == "ar":
            config = VllmConfig(
                attention_config=AttentionConfig(backend=stage.get("attention_backend")),
                device_config=DeviceConfig("cpu"),
            )
            with set_current_vllm_config(config):
                picked |= {get_attn_backend(size, dtype, "auto").get_name() for size in HEAD_SIZES}
    return sorted(picked)


def diffusion_attention():
    """The back end of the layer that IndexTTS's second stage builds, which has its own selector."""
    from vllm_omni.diffusion.attention.layer import Attention

    layer = Attention(num_heads=8, head_size=64, causal=False, softmax_scale=0.125)
    return layer.attn_backend.get_name()


def imports(stages):
    """Load all that the stages' pipeline names in vLLM-Omni's registry, and list the modules."""
    from vllm_omni.config.pipeline_registry import OMNI_PIPELINES, PipelineConfig
    from vllm_omni.engine.stage_init_utils import resolve_worker_cls
    from vllm_omni.model_executor.models.registry import OmniModelRegistry

    [pipeline] = [
        pipeline
        for pipeline in OMNI_PIPELINES.values()
        if isinstance(pipeline, PipelineConfig) and pipeline.model_arch == stages[0]["model_arch"]
    ]
    loaded = []
    for stage, settings in zip(pipeline.stages, stages, strict=True):
        model = OmniModelRegistry.models[stage.model_arch or pipeline.model_arch]
        # Voxtral's one class builds its two halves from other entries of the same package.
        package = model.module_name.rpartition(".")[0] + "."
        loaded += [
            entry.load_model_cls()
            for entry in OmniModelRegistry.models.values()
            if getattr(entry, "module_name", "").startswith(package)
        ]
        resolve_worker_cls(settings)
        names = [settings["worker_cls"], settings["scheduler_cls"]]
        names += [
            getattr(stage, field.name)
            for field in dataclasses.fields(stage)
            if field.name.endswith(("_func", "_resolver"))
        ]
        loaded += [pkgutil.resolve_name(name) for name in names if name]
    return sorted({thing.__module__ for thing in loaded})


@functools.cache
def resolve(*arguments):
    """Each stage's settings, from the real parser and resolver."""
    with tempfile.TemporaryDirectory() as folder:
        if (child := os.fork()) == 0:
            try:
                os.environ.update(REAL_ENGINE_DIR=folder, REAL_ENGINE_RESOLVE_ONLY="1")
                sys.argv = ["vllm", *arguments]
                runpy.run_module("tests.support.real_engine")
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(1)
        assert os.waitpid(child, 0)[1] == 0, f"Not resolved: {arguments}"
        return json.loads(Path(folder, "record.jsonl").read_text())["stages"]


def answer(question):
    from vllm.platforms import current_platform

    ask = globals()[question["ask"]]
    given = [resolve(*question["arguments"])] if ask in (attention, imports) else []
    with tempfile.TemporaryFile("w+") as reply:
        if (child := os.fork()) == 0:
            try:
                os.environ.clear()
                os.environ.update(question["environment"])
                card["capability"] = question["capability"]
                current_platform.get_device_capability.cache_clear()
                json.dump({"answer": ask(*given)}, reply)
            except BaseException:
                json.dump({"error": traceback.format_exc()}, reply)
            finally:
                reply.flush()
                os._exit(0)
        os.waitpid(child, 0)
        reply.seek(0)
        return json.load(reply)


if __name__ == "__main__":
    questions, answers = json.load(sys.stdin), Path(sys.argv[1])
    os.environ.update(HF_HUB_OFFLINE="1", CUDA_VISIBLE_DEVICES="")
    load_empty_driver()
    describe_machine()
    importing.load(*SHARED_IMPORTS, *importing.USED_BY_EVERY_SERVER)
    answers.write_text(json.dumps([answer(each) for each in questions]))
