"""Importing vLLM's thousands of modules with less work.

As a script, it runs another one in the same way: python importing.py SCRIPT ARGUMENT...
"""

import contextlib
import gc
import importlib
import runpy
import sys

# vLLM-Omni imports these late, so each fork would do it again.
USED_BY_EVERY_SERVER = (
    "vllm_omni.entrypoints.cli.benchmark.main",
    "vllm_omni.entrypoints.cli.main",
    "vllm_omni.entrypoints.cli.serve",
    "vllm_omni.entrypoints.openai.api_server",
)
# Not Gepard's own module, which reads its engine's environment as it is imported.
USED_BY_THE_STAGES = (
    "tests.support.real_engine.cpu.attention",
    "tests.support.real_engine.cpu.workers",
    "vllm.model_executor.models.mistral",
    "vllm.model_executor.models.qwen3_5",
    "vllm_omni.model_executor.models.breeze_tts_2.code2wav",
    "vllm_omni.model_executor.models.indextts2.indextts2_s2mel_decoder",
    "vllm_omni.model_executor.models.indextts2.indextts2_talker",
    "vllm_omni.model_executor.models.voxtral_tts.voxtral_tts",
)


@contextlib.contextmanager
def in_bulk():
    """What is made here lasts. The collector would walk it again and again, and a fork copy it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def load(*modules):
    with in_bulk():
        for module in modules:
            importlib.import_module(module)


def _run_script(command):
    sys.argv = command
    with in_bulk():
        runpy.run_path(command[0], run_name="__main__")


if __name__ == "__main__":
    _run_script(sys.argv[1:])
