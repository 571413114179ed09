"""The import paths of earlier releases, and where each leads now.

An old path gives the very same module as the new one. Our own code uses only the new ones.
"""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

MODULES = {
    "api.bodies": "api.middleware.bodies",
    "api.clips": "api.routes.clips",
    "api.compare": "api.routes.compare",
    "api.engines": "api.routes.engines",
    "api.library": "api.routes.library",
    "api.listener": "api.routes.listener",
    "api.listening": "api.routes.listening",
    "api.listening_form": "api.routes.listening_form",
    "api.logs": "api.middleware.logs",
    "api.metrics": "api.routes.metrics",
    "api.player_stream": "api.routes.player_stream",
    "api.proxies": "api.middleware.proxies",
    "api.reference": "api.speech.openapi",
    "api.status": "api.routes.status",
    "api.takes": "api.routes.takes",
    "api.texts": "api.routes.texts",
    "api.throttle": "api.middleware.throttle",
    "api.turnstile": "api.middleware.turnstile",
    "cli.doctor_machine": "cli.doctor.machine",
    "cli.doctor_trials": "cli.doctor.trials",
    "cli.doctor_visit": "cli.doctor.visit",
    "cli.listening_making": "cli.listening.making",
    "cli.listening_output": "cli.listening.output",
    "cli.ordering": "cli.say.ordering",
    "cli.recording": "cli.say.recording",
    "engines.breeze": "engines.models.breeze",
    "engines.gepard": "engines.models.gepard",
    "engines.indextts": "engines.models.indextts",
    "engines.number_rules": "engines.reading.number_rules",
    "engines.number_rules.chinese": "engines.reading.number_rules.chinese",
    "engines.number_rules.english": "engines.reading.number_rules.english",
    "engines.number_rules.spanish": "engines.reading.number_rules.spanish",
    "engines.piper": "engines.models.piper",
    "engines.sharing.budgets": "engines.sharing.policy.budgets",
    "engines.sharing.child": "engines.sharing.process.child",
    "engines.sharing.command": "engines.sharing.process.command",
    "engines.sharing.describe": "engines.sharing.policy.describe",
    "engines.sharing.download": "engines.sharing.process.download",
    "engines.sharing.guard": "engines.sharing.process.guard",
    "engines.sharing.guest": "engines.sharing.lending.guest",
    "engines.sharing.host": "engines.sharing.lending.host",
    "engines.sharing.lifecycle": "engines.sharing.policy.lifecycle",
    "engines.sharing.placement": "engines.sharing.policy.placement",
    "engines.sharing.planner": "engines.sharing.policy.planner",
    "engines.sharing.slot": "engines.sharing.policy.slot",
    "engines.sharing.supervisor": "engines.sharing.policy.supervisor",
    "engines.spelling": "engines.reading.spelling",
    "engines.voxtral": "engines.models.voxtral",
    "listening.analysis": "listening.reports.analysis",
    "listening.assignment": "listening.plans.assignment",
    "listening.background": "listening.making.background",
    "listening.folders": "listening.plans.folders",
    "listening.freezing": "listening.making.freezing",
    "listening.items": "listening.plans.items",
    "listening.listeners": "listening.panel.listeners",
    "listening.plan": "listening.plans.plan",
    "listening.plan_input": "listening.plans.plan_input",
    "listening.ratings": "listening.reports.ratings",
    "listening.report": "listening.reports.report",
    "listening.report_html": "listening.reports.report_html",
    "listening.screening": "listening.reports.screening",
    "listening.sources": "listening.making.sources",
    "listening.statistics": "listening.reports.statistics",
    "listening.tables": "studio.lines.tables",
    "listening.uploads": "listening.making.uploads",
    "listening.verdict": "listening.reports.verdict",
    "studio.audience": "studio.takes.audience",
    "studio.captions": "studio.takes.captions",
    "studio.cast": "studio.takes.cast",
    "studio.clip_store": "studio.voices.clip_store",
    "studio.database": "studio.storage.database",
    "studio.decode": "studio.audio.decode",
    "studio.designed_voice": "studio.takes.designed_voice",
    "studio.disk_use": "studio.storage.disk_use",
    "studio.encode": "studio.audio.encode",
    "studio.export": "studio.takes.export",
    "studio.job": "studio.takes.job",
    "studio.ledger": "studio.takes.ledger",
    "studio.maker": "studio.takes.maker",
    "studio.reference": "studio.voices.reference",
    "studio.speech": "studio.audio.voice_activity",
    "studio.take": "studio.takes.take",
    "studio.take_store": "studio.takes.take_store",
    "studio.text_files": "studio.script.text_files",
    "studio.timeline": "studio.takes.timeline",
    "studio.transcribe": "studio.checks.transcribe",
    "studio.whisper_worker": "studio.checks.whisper_worker",
    "studio.words": "studio.checks.words",
}
# Names that have left their module, and the module that has each now.
NAMES = {
    "cli.listening_output.write_whole": "studio.storage.files",
    "core.text.detect_language": "engines.reading.language",
    "studio.take.new_id": "studio.storage.database",
}


class _OldPaths(MetaPathFinder, Loader):
    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MODULES else None

    def exec_module(self, module: ModuleType) -> None:
        present = sys.modules[module.__name__] = import_module(MODULES[module.__name__])
        for path, home in NAMES.items():
            old_module, _, name = path.rpartition(".")
            if old_module == module.__name__:
                setattr(present, name, getattr(import_module(home), name))


_FINDER = _OldPaths()


def names_that_left(module: str) -> Callable[[str], object]:
    """The `__getattr__` of a module that has stayed where it was."""

    def find(name: str) -> object:
        if home := NAMES.get(f"{module}.{name}"):
            return getattr(import_module(home), name)
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    return find


def keep_old_paths() -> None:
    """Each package whose modules have moved calls this when it is imported."""
    if _FINDER not in sys.meta_path:
        # First, or the parts of a moved package would be loaded a second time under the old name.
        sys.meta_path.insert(0, _FINDER)
