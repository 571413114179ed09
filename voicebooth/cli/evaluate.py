"""`voicebooth evaluate`."""

import asyncio
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from voicebooth.cli import options as flag
from voicebooth.cli.progress import showing_progress
from voicebooth.cli.terminal import print_lines, print_table, tell
from voicebooth.core.errors import InvalidInput, VoiceboothError
from voicebooth.core.settings import load_settings
from voicebooth.listening.methods import counted
from voicebooth.listening.plans.plan import Lineup
from voicebooth.listening.plans.plan_input import load_as
from voicebooth.listening.score_sheet import (
    FEWEST_LINES,
    SCALES,
    SCORES,
    TRAITS,
    Mean,
    Measure,
    ScoreSheet,
)
from voicebooth.listening.scores.evaluating import evaluate_into
from voicebooth.listening.scores.result import REPORT, Summary
from voicebooth.listening.scores.scorer import Scorers

# Apart from 1, so that a script can tell a worse model from a run that broke.
_CLEARLY_WORSE = 3


def evaluate(
    plan: Annotated[Path, Argument(help="A YAML plan, as for a listening test.")],
    output: flag.Folder,
    baseline: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Fail if a system is clearly worse than this one, or has lost a control.",
        ),
    ] = None,
    json: Annotated[bool, Option("--json", help="Print JSON instead of tables.")] = False,
    whisper_model: Annotated[
        str | None, Option(metavar="MODEL", help="The Whisper that scores word errors.")
    ] = None,
    likeness_model: Annotated[
        str | None, Option(metavar="MODEL", help="A hub model that scores likeness.")
    ] = None,
    skip: Annotated[
        list[str] | None,
        Option(metavar="SCORE", help="Leave out wer, likeness, quality or delivery."),
    ] = None,
    reuse: Annotated[
        bool, Option("--reuse", help="Keep the clips of attached and outside servers.")
    ] = False,
    engine: flag.Engines = None,
    checkpoint: flag.Checkpoints = None,
    server: flag.Server = None,
    consent: flag.Consent = False,
) -> None:
    """Have each system say a plan's lines, and score them. Run it again to resume."""
    models = {"whisper_model": whisper_model, "likeness_model": likeness_model}
    settings = load_settings(engine=engine, checkpoint=checkpoint, server=server, **models)
    lineup = load_as(Lineup, plan)
    scorers = Scorers.of(settings, skip or [])
    with showing_progress() as meter:
        run = evaluate_into(
            settings,
            lineup,
            output,
            scorers,
            meter.advance,
            meter.wait,
            consent=consent,
            reuse=reuse,
            baseline=baseline,
        )
        summary = asyncio.run(run).summary
    if json:
        print(summary.model_dump_json(indent=2, ensure_ascii=True))
    else:
        _print_summary(summary)
    tell(f"The report is {output / REPORT}.")
    if failed := sum(system.failed for system in summary.systems):
        raise VoiceboothError(f"Clips that failed: {failed:,}. Add --reuse to retry only those.")
    if baseline:
        _hold_to(summary.proper_name(baseline), summary)


def print_scores(sheet: ScoreSheet) -> None:
    """The delivery has a table of its own, or a terminal would be too narrow."""
    for of_delivery in (False, True):
        if not (measures := [name for name in sheet.measures if (name in TRAITS) == of_delivery]):
            continue
        print_lines(*[""] * of_delivery)
        print_table(
            ("System", *(SCALES[name].title for name in measures)),
            (
                (system.name, *(_cell(name, system.scores[name]) for name in measures))
                for system in sheet.systems
            ),
        )


def _cell(measure: Measure, mean: Mean) -> str:
    return SCALES[measure].text(mean.mean, mean.half_width)


def _print_summary(summary: Summary) -> None:
    from voicebooth.listening.scores.control import NO_PROOF, control_in_words

    print_lines(f"{summary.title} ({counted(summary.lines, 'line')}, with 95% intervals)", "")
    print_lines(*(f"{source.system}: {source.described}" for source in summary.sources), "")
    print_scores(summary)
    if summary.control:
        print_lines("", *control_in_words(summary.control), NO_PROOF)
    print_lines("", *summary.verdict, *(decision.sentence for decision in summary.decisions))
    print_lines("", *summary.notes, summary.credit)


def _hold_to(baseline: str, summary: Summary) -> None:
    scored = [p for p in summary.pairs if baseline in (p.a, p.b) and p.score in SCORES]
    controls = [each for each in summary.control if each.against_baseline not in (None, "unclear")]
    if not controls and all(pair.outcome == "too_few" for pair in scored):
        raise InvalidInput(
            f"Nothing could be held against “{baseline}”. That takes another system, a score, and "
            f"at least {FEWEST_LINES} lines."
        )
    stopped = [each for each in controls if each.against_baseline == "stopped"]
    if not (worse := summary.worse_than(baseline)) and not stopped:
        tell(f"No system is clearly worse than {baseline}.")
        return
    for pair in worse:
        scale = SCALES[pair.score]
        by = scale.text(abs(pair.difference), pair.half_width)
        tell(f"{scale.title}: {pair.worse} is clearly worse than {baseline}, by {by}.")
    for each in stopped:
        tell(f"Control: {each.system} no longer responds to “{each.reading}”, as {baseline} does.")
    raise Exit(_CLEARLY_WORSE)
