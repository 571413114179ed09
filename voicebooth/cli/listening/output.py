"""Listening tests and their reports, as the terminal shows them."""

from voicebooth.cli.evaluate import print_scores
from voicebooth.cli.terminal import print_lines, print_table, tell
from voicebooth.core.settings import load_settings
from voicebooth.listening.methods import counted
from voicebooth.listening.reports.report import CHANCE_WORDS, OUTCOME_WORDS, Report, p_text
from voicebooth.listening.review import Review, Sentence
from voicebooth.listening.store import StoredTest


def print_link(test: StoredTest) -> None:
    print(f"Listeners' link: http://127.0.0.1:{load_settings().port}/listen/{test.link}/")
    if name := test.plan.listener_id:
        tell(f"Each listener's link must end in ?{name}= and their id.")
    tell(
        "It works while `voicebooth serve` runs. For listeners on other machines, serve with "
        "--host 0.0.0.0 and put this machine's address in the link."
    )


def print_review(test: StoredTest, review: Review) -> None:
    print_lines(
        f"{review.title}: {review.clips_tried} of {counted(review.clips_wanted, 'clip')} tried."
    )
    for clip in review.flagged:
        state = "Failed" if clip.failed else "Doubtful"
        where = f" ({test.draft_path(clip.number)})" * (not clip.failed and test.status == "draft")
        print_lines(f"{state}: {clip.system}, sentence {clip.item}. {clip.reason}{where}")
    for sentence in review.left_out:
        faults = (f" {each.system}: {each.fault}" for each in sentence.versions if each.fault)
        print_lines(f"Left out for every system: sentence {sentence.item}.{''.join(faults)}")
    if review.unchecked:
        print_lines(review.unchecked)
    print_lines(*review.outlook, *(f"Warning: {warning}" for warning in review.warnings))
    if review.listeners:
        rows = [
            (who.name, "finished" if who.done == who.total else f"{who.done} of {who.total}")
            for who in review.listeners
        ]
        print_table(("Listener", "Progress"), rows)


def print_clips(test: StoredTest, sentences: list[Sentence]) -> None:
    path_of = test.draft_path if test.status == "draft" else test.frozen_path
    for sentence in sentences:
        print_lines(f"Sentence {sentence.item}{' (left out)' * sentence.left_out}: {sentence.text}")
        for version in sentence.versions:
            path = path_of(version.number)
            print_lines(
                f"  {version.system}: {path if version.made and path.exists() else 'no clip'}"
            )


def print_report(report: Report) -> None:
    counts = (
        (report.listeners, "listener"),
        (report.items, "sentence"),
        (report.ratings, "rating"),
    )
    print_lines(
        f"{report.title} ({report.method}; {', '.join(counted(*count) for count in counts)})", ""
    )
    print_lines(report.verdict, *report.details, "")
    shown, figure = report.shown, report.figure
    print_table(
        ("System", "Ratings", "Mean, 95% interval", "Worst on"),
        (
            (s.name, str(s.n), figure(s.mean, s.half_width), ", ".join(w.item for w in s.worst))
            for s in shown.systems
        ),
    )
    if shown.recognition:
        print()
        _print_recognition(report)
    if shown.pairs:
        print()
        print_table(
            ("Pair", "Difference", "p (Holm)", "Outcome", "Needs more"),
            (
                (
                    f"{pair.a} vs {pair.b}",
                    figure(pair.difference, pair.half_width, signed=bool(shown.recognition)),
                    p_text(pair.p_holm),
                    OUTCOME_WORDS[pair.outcome],
                    pair.more or "",
                )
                for pair in shown.pairs
            ),
        )
    if report.scores:
        print()
        print_scores(report.scores)
        print_lines(report.scores.credit)
    dropped = [f"Screened out: {d.listener}, who {d.reason}." for d in report.dropped_listeners]
    print_lines("", *(dropped or ["Nobody was screened out."]), *report.notes)


def _print_recognition(report: Report) -> None:
    shown, figure = report.shown, report.figure
    print_table(
        ("System", "Emotion", "Recognised", "Chance", "p (Holm)", "Outcome", "Also heard as"),
        (
            (
                found.system,
                found.emotion or "all",
                figure(found.rate, found.half_width),
                figure(found.chance),
                p_text(found.p_holm),
                CHANCE_WORDS[found.outcome],
                ", ".join(f"{a} {figure(n)}" for a, n in found.heard.items() if a != found.emotion),
            )
            for system in shown.systems
            for found in shown.recognition_of(system.name)
        ),
    )
