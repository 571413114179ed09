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


def run_script(command):
    sys.argv = command
    with in_bulk():
        runpy.run_path(command[0], run_name="__main__")


if __name__ == "__main__":
    run_script(sys.argv[1:])
