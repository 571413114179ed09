"""Checks of the engine's environment: the one that is there, or the one to be installed."""

import platform
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path

from voicebooth.core.engine_settings import EngineSettings
from voicebooth.runtime.gpu.cards import GIB
from voicebooth.runtime.gpu.causes import GET_ENGINE
from voicebooth.runtime.gpu.preflight.check import Check
from voicebooth.runtime.gpu.preflight.compiler import check_compiler
from voicebooth.runtime.gpu.process.command import find_vllm

_PACKAGES = ("vllm", "vllm-omni", "nemo-toolkit", "torch")
_INSTALLED_GIB = 13
# The newest that a pinned wheel asks for.
_GLIBC = (2, 31)
_LONGEST_FIRST_LINE = 1000
_OWN_INSTALL = "Install vLLM-Omni 0.30.0 yourself, and name its `vllm` in VOICEBOOTH_VLLM_COMMAND."


def check_engine(settings: EngineSettings) -> Iterator[Check]:
    if not (vllm := find_vllm(settings)):
        why = f"vLLM-Omni is not installed. {GET_ENGINE}"
        if settings.vllm_command:
            why = "VOICEBOOTH_VLLM_COMMAND names no program that can be run."
        yield Check("Engine", f"There is a GPU, but {why}", "missing")
        return
    yield Check("Engine", ", ".join([vllm, *_versions(Path(vllm).parent.parent)]))
    if python := _python_of(Path(vllm)):
        yield check_compiler(python)
    else:
        unknown = "Not checked, because the `vllm` command does not show which Python it runs."
        yield Check("Compiler", unknown, "warning")


def check_install(environment: Path) -> Iterator[Check]:
    if (environment / "bin" / "vllm").exists():
        yield Check("Engine", ", ".join(_versions(environment)))
    else:
        yield _check_room_and_wheels(environment)
    yield check_compiler(environment.absolute() / "bin" / "python")


def _check_room_and_wheels(environment: Path) -> Check:
    system = f"{platform.system()} on {platform.machine()}"
    library, version = platform.libc_ver()
    free_gib = shutil.disk_usage(environment).free / GIB
    if system != "Linux on x86_64":
        why = f"The engine's pins are for Linux on x86_64, and this is {system}. {_OWN_INSTALL}"
    elif library != "glibc" or tuple(map(int, version.split("."))) < _GLIBC:
        why = (
            f"The engine needs glibc {_GLIBC[0]}.{_GLIBC[1]}, and this system has "
            f"{version or 'none'}. Use a newer Linux, or the Docker image."
        )
    elif free_gib < _INSTALLED_GIB:
        why = (
            f"The engine takes about {_INSTALLED_GIB} GiB, and the disk of {environment} has "
            f"{free_gib:.1f} free. Free some space, or move this folder to another disk."
        )
    else:
        return Check(
            "Engine", f"To be installed: about {_INSTALLED_GIB} of {free_gib:.0f} GiB free"
        )
    return Check("Engine", why, "fault")


def _versions(environment: Path) -> list[str]:
    folders = [str(path) for path in environment.glob("lib/python*/*-packages")]
    return [
        f"{name} {package.version}"
        for name in _PACKAGES
        for package in distributions(name=name, path=folders)
    ]


def _python_of(vllm: Path) -> Path | None:
    """None for somebody's own wrapper, which may run the engine anywhere."""
    script = vllm.resolve()
    if (script.parent.parent / "pyvenv.cfg").exists():
        return script.with_name("python")
    with suppress(OSError), script.open(errors="replace") as file:
        if named := re.match(r"#! *(/\S*/python[\d.]*)\s", file.readline(_LONGEST_FIRST_LINE)):
            return Path(named[1])
    return None
