"""The result in plain words."""

from voicebooth.listening.methods import (
    ADVISED_ITEMS,
    ADVISED_LISTENERS,
    ALPHA,
    MIN_ITEMS,
    MIN_LISTENERS,
    counted,
    listed,
)
from voicebooth.listening.reports.report import PairResult, SystemResult

_NEEDED = f"at least {MIN_LISTENERS} listeners and {MIN_ITEMS} sentences"
_ADVISED = f"{ADVISED_LISTENERS} listeners and {ADVISED_ITEMS} sentences are advised."


def verdict(
    systems: list[SystemResult], pairs: list[PairResult], listeners: int, items: int
) -> tuple[str, list[str]]:
    """One sentence, and the sentences that back it up. `systems` come best first."""
    names = [system.name for system in systems if system.role == "system"]
    size = f"{counted(listeners, 'listener')} and {counted(items, 'sentence')}"
    if listeners < MIN_LISTENERS or items < MIN_ITEMS:
        return f"No verdict: it takes {_NEEDED}, and this has {size}.", [*_hint(pairs), _ADVISED]
    if not pairs:
        return "No verdict: no two systems were compared.", []
    if all(pair.outcome == "too_few" for pair in pairs):
        headline = f"No verdict: no pair of systems has been rated by {_NEEDED}."
        return headline, [*_hint(pairs), "A listener who left early counts only in part."]
    beaten = {name: _beaten_by(name, pairs) for name in names}
    details = [f"{a} was rated clearly above {listed(bs)}." for a, bs in beaten.items() if bs]
    details = details if len(pairs) > 1 else []
    if thin := sum(pair.outcome == "too_few" for pair in pairs):
        details.append(f"No verdict on {counted(thin, 'pair')} not yet rated by {_NEEDED}.")
    if any(pair.outcome == "unclear" for pair in pairs):
        details.append("Where no difference is clear, one may still exist: the intervals bound it.")
    if listeners < ADVISED_LISTENERS or items < ADVISED_ITEMS:
        details.append(f"This rests on {size}; {_ADVISED}")
    return _headline(names, beaten, pairs), details


def _headline(names: list[str], beaten: dict[str, list[str]], pairs: list[PairResult]) -> str:
    for name in names:
        if len(beaten[name]) == len(names) - 1:
            others = beaten[name][0] if len(names) == 2 else "every other system"
            return f"{name} was rated clearly above {others}."
    unclear = [pair for pair in pairs if pair.outcome == "unclear"]
    if len(unclear) == len(pairs):
        return f"No clear difference between {listed(names)}."
    if close := [pair.b for pair in unclear if pair.a == names[0]]:
        return f"{names[0]} scored highest, with no clear difference from {listed(close)}."
    return f"{names[0]} scored highest, but was not shown to be above every other system."


def _beaten_by(name: str, pairs: list[PairResult]) -> list[str]:
    clear = [
        (p.a, p.b) if p.difference > 0 else (p.b, p.a) for p in pairs if p.outcome == "different"
    ]
    return [loser for winner, loser in clear if winner == name]


def _hint(pairs: list[PairResult]) -> list[str]:
    if not pairs:
        return []
    differing = sum(pair.p_holm is not None and pair.p_holm < ALPHA for pair in pairs)
    return [f"Pairs that differ at {ALPHA} so far: {differing} of {len(pairs)}. Take it as a hint."]
