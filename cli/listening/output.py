"""Listening tests and their reports, as the terminal shows them."""

import secrets
from pathlib import Path

import regex

from cli.terminal import print_table, tell
from core.errors import InvalidInput, writing_to_disk
from core.settings import load_settings
from listening.methods import counted
from listening.reports.report import OUTCOME_WORDS, Report, figure, p_text
from listening.review import Review, Sentence
from listening.store import StoredTest


def print_link(test: StoredTest) -> None:
    print(f"Listeners' link: http://127.0.0.1:{load_settings().port}/listen/{test.link}/")
    if name := test.plan.listener_id:
        tell(f"Each listener's link must end in ?{name}= and their id.")
    tell(
        "It works while `voicebooth serve` runs. For listeners on other machines, serve with "
        "--host 0.0.0.0 and put this machine's address in the link."
    )


def print_review(test: StoredTest, review: Review) -> None:
    _say(f"{review.title}: {review.clips_tried} of {counted(review.clips_wanted, 'clip')} tried.")
    for clip in review.flagged:
        state = "Failed" if clip.failed else "Doubtful"
        where = f" ({test.draft_path(clip.number)})" * (not clip.failed and test.status == "draft")
        _say(f"{state}: {clip.system}, sentence {clip.item}. {clip.reason}{where}")
    for sentence in review.left_out:
        faults = (f" {each.system}: {each.fault}" for each in sentence.versions if each.fault)
        _say(f"Left out for every system: sentence {sentence.item}.{''.join(faults)}")
    if review.unchecked:
        _say(review.unchecked)
    _say(*review.outlook, *(f"Warning: {warning}" for warning in review.warnings))
    if review.listeners:
        rows = [
            (who.name, "finished" if who.done == who.total else f"{who.done} of {who.total}")
            for who in review.listeners
        ]
        print_table(("Listener", "Progress"), rows)


def print_clips(test: StoredTest, sentences: list[Sentence]) -> None:
    path_of = test.draft_path if test.status == "draft" else test.frozen_path
    for sentence in sentences:
        _say(f"Sentence {sentence.item}{' (left out)' * sentence.left_out}: {sentence.text}")
        for version in sentence.versions:
            path = path_of(version.number)
            _say(f"  {version.system}: {path if version.made and path.exists() else 'no clip'}")


def print_report(report: Report) -> None:
    counts = (
        (report.listeners, "listener"),
        (report.items, "sentence"),
        (report.ratings, "rating"),
    )
    _say(f"{report.title} ({report.method}; {', '.join(counted(*count) for count in counts)})", "")
    _say(report.verdict, *report.details, "")
    print_table(
        ("System", "Ratings", "Mean, 95% interval", "Worst on"),
        (
            (s.name, str(s.n), figure(s.mean, s.half_width), ", ".join(w.item for w in s.worst))
            for s in report.systems
        ),
    )
    if report.pairs:
        print()
        print_table(
            ("Pair", "Difference", "p (Holm)", "Outcome", "Needs more"),
            (
                (
                    f"{pair.a} vs {pair.b}",
                    figure(pair.difference, pair.half_width),
                    p_text(pair.p_holm),
                    OUTCOME_WORDS[pair.outcome],
                    pair.more or "",
                )
                for pair in report.pairs
            ),
        )
    dropped = [f"Screened out: {d.listener}, who {d.reason}." for d in report.dropped_listeners]
    _say("", *(dropped or ["Nobody was screened out."]), *report.notes)


def write_whole(path: Path, data: bytes) -> None:
    """A failure leaves no half-written file, and does not harm one that was there."""
    partial = path.with_name(f".{secrets.token_hex(4)}.part")
    try:
        with writing_to_disk():
            partial.write_bytes(data)
            partial.replace(path)
    except OSError as error:
        raise InvalidInput(f"{path} cannot be written: {error.strerror}.") from error
    finally:
        partial.unlink(missing_ok=True)


def _say(*lines: str) -> None:
    for line in lines:
        print(regex.sub(r"[\p{Cc}\p{Cs}]+", " ", line))
