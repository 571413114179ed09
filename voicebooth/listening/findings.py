"""What is amiss with a test's clips, in words that the page, the command and the report share."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from voicebooth.listening.methods import HIDDEN_REFERENCE, counted, listed
from voicebooth.listening.store import Clip, StoredTest

_MOST_NAMED = 5


def same_sound_warnings(test: StoredTest, clips: Sequence[Clip]) -> list[str]:
    """One for each group of systems that share a clip, among the sentences that are in the test."""
    items = set(test.design(clips).items)
    sharers: dict[tuple[str, str], list[str]] = defaultdict(list)
    for clip in clips:
        if clip.digest and clip.duration_s and clip.item in items:
            sharers[clip.item, clip.digest].append(clip.system)
    shared: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for (item, _), names in sharers.items():
        if len(names) > 1:
            shared[tuple(sorted(names, key=test.plan.sources.index))].append(item)
    return [
        f"{listed([*map(_quoted, names)])} have exactly the same sound on "
        f"{_sentences(found, len(items))}, so nobody can tell them apart there. "
        "Check their seeds, settings and files."
        for names, found in shared.items()
    ]


def unchecked(test: StoredTest, clips: Sequence[Clip]) -> str | None:
    if all(test.texts.values()):
        return None
    # A release that kept no digests also ran no check on a clip without a text.
    if any(
        clip.duration_s and not clip.digest for clip in clips if clip.system in test.plan.sources
    ):
        return "With no sentences to go by, the clips were not checked."
    return (
        "The clips were checked for silence, clipping and fading. With no sentences to go by, "
        "they were not checked for being cut short or running on."
    )


def clip_notes(test: StoredTest, clips: Sequence[Clip]) -> Iterator[str]:
    """Whatever a reader of the ratings should know about what was, and was not, heard."""
    yield from same_sound_warnings(test, clips)
    by_item: dict[str, list[Clip]] = {item: [] for item in test.texts}
    for clip in clips:
        by_item[clip.item].append(clip)
    for item, versions in by_item.items():
        if failed := [clip for clip in versions if clip.error]:
            for clip in failed:
                yield (
                    f"{_where(clip)} failed{_attempts(clip)}, so that sentence was left out for "
                    f"every system. {clip.error}"
                )
        elif any(clip.left_out for clip in versions):
            yield f"The owner left out sentence {item} for every system. {_why(versions)}"
        else:
            yield from filter(None, map(_kept, versions))
    if note := unchecked(test, clips):
        yield note


def _why(versions: Sequence[Clip]) -> str:
    doubts = [
        f"{_quoted(clip.system)} was doubtful on it{_attempts(clip)}: {clip.fault}"
        for clip in versions
        if clip.doubts
    ]
    return " ".join(doubts) or "None of its clips was doubtful."


def _kept(clip: Clip) -> str | None:
    if clip.doubts:
        return f"{_where(clip)} was doubtful{_attempts(clip)}, and was kept. {clip.fault}"
    if clip.setbacks:
        return (
            f"{_where(clip)} took {len(clip.setbacks) + 1} attempts, and the last one passed the "
            f"checks. The first: {clip.setbacks[0]}"
        )
    return None


def _where(clip: Clip) -> str:
    return f"“{clip.system}” on sentence {clip.item}"


def _attempts(clip: Clip) -> str:
    return f" even after {len(clip.setbacks) + 1} attempts" if clip.setbacks else ""


def _quoted(name: str) -> str:
    return "the reference" if name == HIDDEN_REFERENCE else f"“{name}”"


def _sentences(items: Sequence[str], total: int) -> str:
    if len(items) == total:
        return "every sentence"
    return f"{counted(len(items), 'sentence')} ({listed(items, _MOST_NAMED)})"
