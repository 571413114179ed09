"""The result in plain words."""

from voicebooth.listening.methods import (
    ADVISED_ITEMS,
    ADVISED_LISTENERS,
    ALPHA,
    MIN_ITEMS,
    MIN_ITEMS_AN_EMOTION,
    MIN_LISTENERS,
    MIN_TEAM,
    counted,
    listed,
)
from voicebooth.listening.reports.report import Figures, PairResult, Recognition

_NEEDED = f"at least {MIN_TEAM} listeners and {MIN_ITEMS} sentences"
_ADVISED = f"{ADVISED_LISTENERS} listeners and {ADVISED_ITEMS} sentences are advised."


def verdict(figures: Figures, listeners: int, items: int, is_team: bool) -> tuple[str, list[str]]:
    """The headline, and the sentences that back it up."""
    names = [system.name for system in figures.systems if system.role == "system"]
    pairs = figures.pairs
    size = f"{counted(listeners, 'listener')} and {counted(items, 'sentence')}"
    if not figures.is_judged:
        return _no_verdict(figures, size, listeners < MIN_TEAM or items < MIN_ITEMS)
    above = "recognised clearly more often than" if figures.recognition else "rated clearly above"
    beaten = {name: _beaten_by(name, pairs) for name in names}
    details = [f"{a} was {above} {listed(bs)}." for a, bs in beaten.items() if bs]
    details = details if len(pairs) > 1 else []
    said = []
    if figures.recognition:
        said.append(_recognised([figures.recognition_of(name)[0] for name in names]))
        details += [_on_emotions(*figures.recognition_of(name)) for name in names]
    if any(pair.outcome != "too_few" for pair in pairs):
        said.append(_headline(names, beaten, pairs, above))
    if thin := sum(pair.outcome == "too_few" for pair in pairs):
        details.append(f"No verdict on {counted(thin, 'pair')} with too few ratings so far.")
    if any(pair.outcome == "unclear" for pair in pairs):
        details.append("Where no difference is clear, one may still exist: the intervals bound it.")
    if is_team:
        said.insert(0, f"For these {listeners} listeners alone:")
        details.append(
            "This holds for their ratings taken together, on sentences like these. Other people "
            f"may disagree: a verdict on listeners in general takes {MIN_LISTENERS} who finish."
        )
    elif listeners < ADVISED_LISTENERS or items < ADVISED_ITEMS:
        details.append(f"This rests on {size}; {_ADVISED}")
    return " ".join(said), details


def _no_verdict(figures: Figures, size: str, is_small: bool) -> tuple[str, list[str]]:
    hint = _hint(figures.pairs)
    if is_small:
        return f"No verdict: it takes {_NEEDED}, and this has {size}.", [*hint, _ADVISED]
    if figures.recognition:
        headline = (
            f"No verdict: a system must be heard by {_NEEDED}, with two or more emotions and "
            f"{MIN_ITEMS_AN_EMOTION} sentences for each."
        )
    elif figures.pairs:
        headline = f"No verdict: no pair of systems has been rated by {_NEEDED}."
    else:
        return "No verdict: no two systems were compared.", []
    return headline, [*hint, "A listener who left early counts only in part."]


def _recognised(systems: list[Recognition]) -> str:
    above = [found.system for found in systems if found.outcome == "above"]
    others = [found.system for found in systems if found.outcome in ("unclear", "below")]
    if not above:
        return f"The emotions of {listed(others)} were not recognised clearly above chance."
    but = f", but not those of {listed(others)}" if others else ""
    return f"The emotions of {listed(above)} were recognised clearly above chance{but}."


def _on_emotions(whole: Recognition, *each: Recognition) -> str:
    line = (
        f"{whole.system}: {whole.rate:.0f}% recognised, where guessing gives {whole.chance:.0f}%."
    )
    missed = [str(found.emotion) for found in each if found.outcome in ("unclear", "below")]
    if missed and whole.outcome == "above":
        return f"{line} Not clearly above chance: {listed(missed)}."
    return line


def _headline(
    names: list[str], beaten: dict[str, list[str]], pairs: list[PairResult], above: str
) -> str:
    for name in names:
        if len(beaten[name]) == len(names) - 1:
            others = beaten[name][0] if len(names) == 2 else "every other system"
            return f"{name} was {above} {others}."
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
