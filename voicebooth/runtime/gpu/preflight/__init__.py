"""What can be known of a start before gigabytes are fetched for it.

`serve`, `doctor` and `make run-gpu` all ask here, so they cannot disagree.
"""

from collections.abc import Iterable
from pathlib import Path

from voicebooth.core.engine_settings import EngineSettings
from voicebooth.runtime.catalog import Entry
from voicebooth.runtime.gpu.cards import read_gpus
from voicebooth.runtime.gpu.preflight.check import Check, fault_in
from voicebooth.runtime.gpu.preflight.engine import check_engine, check_install
from voicebooth.runtime.gpu.preflight.machine import (
    check_gpus,
    check_host_memory,
    check_shared_memory,
)
from voicebooth.runtime.gpu.preflight.models import check_model, check_weights_disk


class Preflight:
    """One look at the machine, which blocks for a moment.

    With `install_in`, the engine is the one that is about to be put in that environment.
    """

    def __init__(self, settings: EngineSettings, install_in: Path | None = None) -> None:
        gpus = read_gpus()
        self._settings = settings
        self._cards = gpus.cards
        self.has_gpu = gpus.found
        self.machine = list(check_gpus(gpus))
        if gpus.cards:
            self.machine += check_install(install_in) if install_in else check_engine(settings)
            self.machine += [check_host_memory(), check_shared_memory()]

    @property
    def fault(self) -> str | None:
        """Why no model at all can start."""
        return fault_in(self.machine, self._settings)

    def fault_of(self, entry: Entry) -> str | None:
        """Why one model cannot start, where others may."""
        return fault_in([check_model(entry, self._cards)], self._settings)

    def checks(self, entries: Iterable[Entry]) -> list[Check]:
        """Everything, for a person to read."""
        if not self._cards:
            return self.machine
        launched = [entry for entry in entries if entry.needs_gpu]
        models = (check_model(entry, self._cards) for entry in launched)
        return [*self.machine, check_weights_disk(launched), *models]
