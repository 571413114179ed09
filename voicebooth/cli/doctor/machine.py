"""What `doctor` finds out about the machine before any model runs."""

import platform
from importlib.metadata import version

import psutil

from voicebooth.core.settings import Settings
from voicebooth.runtime.catalog import read_catalog
from voicebooth.runtime.gpu.cards import GIB
from voicebooth.runtime.gpu.preflight import Preflight
from voicebooth.studio.checkpoints import added_in
from voicebooth.studio.checks.transcribe import Transcriber


def describe_machine(settings: Settings, transcriber: Transcriber) -> list[tuple[str, str]]:
    """Each thing that was looked at, and what was found."""
    from huggingface_hub import get_token

    memory_gib = psutil.virtual_memory().total / GIB
    catalog = read_catalog(settings, added_in(settings.data_dir))
    checks = Preflight(settings).checks(catalog.values())
    return [
        ("Voicebooth", f"{version('voicebooth')} on Python {platform.python_version()}"),
        ("System", f"{platform.platform()}, {psutil.cpu_count()} cores, {memory_gib:.0f} GiB"),
        *((check.subject, check.found) for check in checks),
        ("Hub token", "Set" if get_token() else "Not set. Gated weights need HF_TOKEN."),
        ("Whisper", settings.whisper_model if transcriber.available else transcriber.how_to_get),
    ]
