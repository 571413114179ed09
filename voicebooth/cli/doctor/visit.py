"""One run of `doctor`, from looking at the machine to the report."""

import asyncio
import math
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from voicebooth.cli.doctor.load import Load, watching
from voicebooth.cli.doctor.machine import describe_machine
from voicebooth.cli.doctor.trials import Examiner, Trial
from voicebooth.cli.doctor.voice import open_voice_check
from voicebooth.cli.terminal import print_table, tell
from voicebooth.core.errors import Damaged, EngineUnavailable
from voicebooth.core.people import OWNER
from voicebooth.core.settings import Settings
from voicebooth.runtime.catalog import resolve_all
from voicebooth.runtime.gpu.cards import read_gpus
from voicebooth.runtime.pool import EnginePool, open_pool
from voicebooth.studio.checkpoints import added_in
from voicebooth.studio.checks.transcribe import Transcriber
from voicebooth.studio.storage.checkup import Checkup, check_library

_HEADINGS = (
    "Model",
    "Mode",
    "First audio",
    "Real-time factor",
    "GPU memory",
    "Word errors",
    "Likeness",
    "Result",
)
_LOAD_HEADINGS = ("Model", "Time to load", "Peak GPU memory", "Budget", "Result")
_MACHINE_HEADINGS = ("Machine", "Found")


@dataclass
class Findings:
    machine: list[tuple[str, str]]
    trials: list[Trial] = field(default_factory=list)
    loads: list[Load] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    logs: dict[str, list[str]] = field(default_factory=dict)
    library: Checkup = field(default_factory=lambda: Checkup("Not checked."))

    @property
    def problems(self) -> list[str]:
        heard = [f"{one.name}, {one.mode}: {text}" for one in self.trials for text in one.problems]
        over = [
            f"{one.name} used more GPU memory than its budget. To allow for that, set "
            f"VOICEBOOTH_BUDGET_GIB={one.name}={math.ceil(one.peak_gib or 0)}."
            for one in self.loads
            if one.is_over_budget
        ]
        return [*self.library.faults, *heard, *over]


async def visit(settings: Settings, wanted: list[str], folder: Path) -> None:
    with closing(Transcriber(settings.whisper_model)) as transcriber:
        added = added_in(settings.data_dir)
        async with open_pool(settings, added) as pool, open_voice_check(settings, pool) as voices:
            names, notes = resolve_all(wanted, pool.names()), list[str]()
            if not names:
                names, notes = await _usual_round(pool)
            folder.mkdir(parents=True, exist_ok=True)
            machine = await asyncio.to_thread(describe_machine, settings, transcriber)
            library = await asyncio.to_thread(check_library, settings.data_dir)
            findings = Findings([*machine, ("Library", library.summary)], library=library)
            findings.notes += [*library.notes, *notes]
            print_table(_MACHINE_HEADINGS, findings.machine)
            examiner = Examiner(settings, pool, transcriber, voices)
            for name in names:
                tell(f"Checking {pool.title(name)}")
                async with watching(pool, name) as load:
                    async for trial in examiner.examine(name):
                        findings.trials.append(trial)
                        _save_clip(trial, folder)
                findings.loads += [load] if load.load_s else []
                models = (await pool.overview(OWNER)).models
                findings.logs |= {one.name: one.log for one in models if one.name == name}
                # Written as it goes, since the next model may hang the machine.
                _write_report(findings, folder)
            findings.notes += filter(None, [examiner.whisper_problem, voices.problem])
    _write_report(findings, folder)
    _conclude(findings, folder)


async def _usual_round(pool: EnginePool) -> tuple[list[str], list[str]]:
    """The names to check when none was asked for, and a note on each that is left out."""
    outside = [name for name in pool.names() if pool.preset(name).outside]
    ours = [name for name in pool.names() if name not in outside]
    # With a GPU every model is meant to work, so a missing engine is a failure.
    has_gpu = (await asyncio.to_thread(read_gpus)).found
    skipped = [name for name in ours if not (has_gpu or pool.has_engine(name))]
    notes = [f"Not checked, for want of a GPU: {', '.join(skipped)}."] if skipped else []
    for name in outside:
        status = await pool.status(name, OWNER)
        notes.append(
            f"{pool.title(name)}: {status.message} It was not asked to speak, since that may cost "
            f"money. To hear it, give --model {name}."
        )
    return [name for name in ours if name not in skipped], notes


def _conclude(findings: Findings, folder: Path) -> None:
    print()
    print_table(_HEADINGS, map(_row, findings.trials))
    if findings.loads:
        print()
        print_table(_LOAD_HEADINGS, map(_load_row, findings.loads))
    print("", *findings.problems, *findings.notes, sep="\n")
    print(f"The clips and report.md are in {folder}")
    if failed := dict.fromkeys(trial.name for trial in findings.trials if not trial.audio):
        raise EngineUnavailable(
            f"These could not speak: {', '.join(failed)}. {folder / 'report.md'} says why."
        )
    require_sound(findings.library)


def require_sound(checkup: Checkup) -> None:
    if checkup.faults:
        raise Damaged("The library is damaged. The lines above say where, and what to do.")


def _shown(value: float | None, form: str) -> str:
    return "-" if value is None else form.format(value)


def _load_row(load: Load) -> list[str]:
    return [
        load.name,
        _shown(load.load_s, "{:.0f} s"),
        _shown(load.peak_gib, "{:.1f} GiB"),
        _shown(load.estimate_gib, "{:g} GiB"),
        "over budget" if load.is_over_budget else "ok" if load.peak_gib else "not measured",
    ]


def _row(trial: Trial) -> list[str]:
    return [
        trial.name,
        trial.mode,
        _shown(trial.first_audio_s and trial.first_audio_s * 1000, "{:.0f} ms"),
        _shown(trial.real_time_factor, "{:.2f}"),
        _shown(trial.gpu_gib, "{:.1f} GiB"),
        trial.word_errors or "-",
        _shown(trial.likeness, "{:.2f}"),
        "failed" if not trial.audio else "listen to it" if trial.problems else "ok",
    ]


def _save_clip(trial: Trial, folder: Path) -> None:
    if trial.audio:
        (folder / f"{trial.name}-{trial.mode.replace(' ', '-')}.wav").write_bytes(trial.audio.wav())


def _write_report(findings: Findings, folder: Path) -> None:
    parts = [
        "# Voicebooth doctor",
        _table(_MACHINE_HEADINGS, findings.machine),
        _table(_HEADINGS, [_row(trial) for trial in findings.trials]),
        _table(_LOAD_HEADINGS, [*map(_load_row, findings.loads)]) if findings.loads else "",
        *findings.notes,
        _section("Problems", "\n".join(findings.problems).splitlines()),
        *(_section(f"Log of {name}", lines) for name, lines in findings.logs.items()),
    ]
    report = "\n\n".join(filter(None, parts)) + "\n"
    if (home := Path.home()).name:
        # It is made to be posted in public.
        report = report.replace(str(home), "~")
    (folder / "report.md").write_text(report, encoding="utf-8")


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = (headings, ["---"] * len(headings), *rows)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _section(title: str, lines: list[str]) -> str:
    return "\n".join([f"## {title}\n", *(f"    {line}" for line in lines)]) if lines else ""
