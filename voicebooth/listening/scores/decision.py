"""One sentence for each system, on whether it can replace the baseline."""

from collections.abc import Iterator

from voicebooth.listening.methods import counted, listed
from voicebooth.listening.score_sheet import FEWEST_LINES, SCALES, SCORES, ScoredPair
from voicebooth.listening.scores.result import Decision, Summary


def decision_on(name: str, summary: Summary, *, is_twin: bool) -> Decision:
    """To show no difference is not enough: a yes takes intervals that rule a loss out."""
    baseline = summary.baseline
    pairs = [p for p in summary.pairs if {p.a, p.b} == {name, baseline} and p.score in SCORES]
    control: dict[str | None, list[str]] = {}
    for response in summary.control:
        if response.system == name:
            control.setdefault(response.against_baseline, []).append(f"“{response.reading}”")

    def said(can_replace: bool | None, sentence: str) -> Decision:
        return Decision(system=name, can_replace=can_replace, sentence=sentence)

    faults = []
    if worse := [pair for pair in pairs if pair.worse == name]:
        faults.append(f"is clearly worse in {_titles(worse)}")
    if "stopped" in control:
        faults.append(f"no longer responds to {listed(control['stopped'])}")
    if faults:
        return said(False, f"{name} should not replace {baseline}: it {', and '.join(faults)}.")
    doubts = ["their clips are the very same, so check which weights spoke"] * is_twin
    if doubts := doubts or [*_doubts(name, summary, pairs, control)]:
        why = "; ".join(doubts)
        return said(None, f"It is not known yet whether {name} can replace {baseline}: {why}.")
    emotion = ", though its emotion control was not checked"
    if "kept" in control:
        emotion = f", and still responds to {listed(control['kept'])}"
    elif summary.control:
        emotion = ", and the baseline responds to none of the emotions that were tried"
    holds = f"it holds its own in {_titles(pairs)}{emotion}"
    return said(True, f"By these scores, {name} can replace {baseline}: {holds}.")


def _doubts(
    name: str, summary: Summary, pairs: list[ScoredPair], control: dict[str | None, list[str]]
) -> Iterator[str]:
    for system in summary.systems:
        if system.failed and system.name in (name, summary.baseline):
            yield f"{system.name} failed on {counted(system.failed, 'clip')}"
    if not pairs:
        yield "they were compared on none of word errors, likeness and quality"
    elif all(pair.outcome == "too_few" for pair in pairs):
        yield f"that takes at least {FEWEST_LINES} lines"
    elif unsure := [pair for pair in pairs if _may_lose(name, pair)]:
        yield f"it takes more than {summary.lines:,} lines to rule out a loss in {_titles(unsure)}"
    if "weaker" in control:
        yield f"it responds more weakly to {listed(control['weaker'])}, so have people listen"
    for each in summary.control:
        if each.system == name and each.costs_more:
            scores = listed([SCALES[score].title.lower() for score in each.costs_more])
            yield f"“{each.reading}” costs it more in {scores}, so have people listen"
    if "unclear" in control:
        yield f"it takes more lines to tell whether it responds to {listed(control['unclear'])}"


def _may_lose(name: str, pair: ScoredPair) -> bool:
    scale = SCALES[pair.score]
    gain = pair.difference if (pair.a == name) == scale.higher_is_better else -pair.difference
    return pair.outcome == "too_few" or gain - (pair.half_width or 0) < -scale.margin


def _titles(pairs: list[ScoredPair]) -> str:
    return listed([SCALES[pair.score].title.lower() for pair in pairs])
