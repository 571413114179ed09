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
from voicebooth.listening.score_sheet import FEWEST_LINES, SCALES, ScoreSheet
from voicebooth.listening.scores.evaluating import evaluate_into
from voicebooth.listening.scores.result import REPORT, Summary, system_called
from voicebooth.listening.scores.scorer import Scorers

# Apart from 1, so that a script can tell a worse model from a run that broke.
_CLEARLY_WORSE = 3


def evaluate(
    plan: Annotated[Path, Argument(help="A YAML plan, as for a listening test.")],
    output: flag.Folder,
    baseline: Annotated[
        str | None, Option(metavar="NAME", help="Fail if a system is clearly worse than this one.")
    ] = None,
    json: Annotated[bool, Option("--json", help="Print JSON instead of tables.")] = False,
    whisper_model: Annotated[
        str | None, Option(metavar="MODEL", help="The Whisper that scores word errors.")
    ] = None,
    likeness_model: Annotated[
        str | None, Option(metavar="MODEL", help="A hub model that scores likeness.")
    ] = None,
    skip: Annotated[
        list[str] | None, Option(metavar="SCORE", help="Leave out wer, likeness or quality.")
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
    if baseline is not None:
        baseline = system_called(baseline, [system.name for system in lineup.systems])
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
        _hold_to(baseline, summary)


def print_scores(sheet: ScoreSheet) -> None:
    print_table(
        ("System", *(SCALES[measure].title for measure in sheet.measures)),
        (
            (
                system.name,
                *(
                    SCALES[measure].text(mean.mean, mean.half_width)
                    for measure, mean in system.scores.items()
                    if measure in sheet.measures
                ),
            )
            for system in sheet.systems
        ),
    )


def _print_summary(summary: Summary) -> None:
    print_lines(f"{summary.title} ({counted(summary.lines, 'line')}, with 95% intervals)", "")
    print_scores(summary)
    print_lines("", *summary.verdict, "", *summary.notes, summary.credit)


def _hold_to(baseline: str, summary: Summary) -> None:
    if not any(baseline in (p.a, p.b) and p.outcome != "too_few" for p in summary.pairs):
        raise InvalidInput(
            f"Nothing could be held against “{baseline}”. That takes another system, a score, and "
            f"at least {FEWEST_LINES} lines."
        )
    if not (worse := summary.worse_than(baseline)):
        tell(f"No system is clearly worse than {baseline}.")
        return
    for pair in worse:
        scale = SCALES[pair.score]
        by = scale.text(abs(pair.difference), pair.half_width)
        tell(f"{scale.title}: {pair.worse} is clearly worse than {baseline}, by {by}.")
    raise Exit(_CLEARLY_WORSE)
