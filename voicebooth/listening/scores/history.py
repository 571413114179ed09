"""Evaluations of the same lines by the same scorers, over time. Each folder keeps its own runs."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path, PurePath

from pydantic import BaseModel, TypeAdapter

from voicebooth.listening.score_sheet import Score, SystemScores
from voicebooth.listening.scores.result import Evaluation, Source
from voicebooth.studio.storage.files import write_whole

HISTORY = "history.json"


class Run(BaseModel):
    """`basis` stands for its lines and scorers, and `clips` for what was scored."""

    basis: str
    clips: str
    made_at: datetime
    scorers: dict[Score, str]
    systems: list[SystemScores]
    sources: list[Source]


_RUNS = TypeAdapter(list[Run])


def add_to_history(folder: Path, result: Evaluation) -> None:
    scored = [(clip.system, clip.item, clip.sha256) for clip in result.clips]
    run = Run(basis=_basis(result), clips=_digest(sorted(scored)), **dict(result.summary))
    if not (earlier := _runs_in(folder)) and (folder / HISTORY).exists():
        (folder / HISTORY).replace(folder / f"damaged-{HISTORY}")
    write_whole(folder / HISTORY, _RUNS.dump_json(_distinct([*earlier, run])))


def history_of(result: Evaluation, folders: Iterable[Path]) -> list[Run]:
    basis = _basis(result)
    return _distinct(run for folder in folders for run in _runs_in(folder) if run.basis == basis)


def _distinct(runs: Iterable[Run]) -> list[Run]:
    """Oldest first. To score the same clips again is not a new run."""
    first: dict[tuple[str, str], Run] = {}
    for run in sorted(runs, key=lambda run: run.made_at):
        first.setdefault((run.basis, run.clips), run)
    return list(first.values())


def _runs_in(folder: Path) -> list[Run]:
    with suppress(OSError, ValueError):
        return _RUNS.validate_json((folder / HISTORY).read_bytes())
    return []


def _basis(result: Evaluation) -> str:
    """Recordings go by their names, since each checkout has them in another place."""
    plan = result.plan
    lines = [
        (item.text, item.settings, [PurePath(p or "").name for p in (item.reference, item.truth)])
        if item.text
        else item.id
        for item in plan.sentences
    ]
    reference = plan.reference and (
        plan.reference.voice,
        PurePath(plan.reference.folder or "").name,
    )
    return _digest((sorted(map(ascii, lines)), reference, result.summary.scorers))


def _digest(facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]
