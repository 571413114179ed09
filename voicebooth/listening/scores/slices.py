"""Scores by voice, by emotion and by the list's other columns. They decide nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from voicebooth.listening.plans.items import Item
from voicebooth.listening.score_sheet import Score
from voicebooth.listening.scores.comparing import common_clips, mean_of, values_of
from voicebooth.listening.scores.result import ScoredClip, Slice
from voicebooth.studio.lines.tables import folded

MOST_GROUPS = 30


def labels_of(item: Item) -> dict[str, str]:
    """What the list says of a line, by column."""
    labels = {name: PurePath(path).name for name, path in item.recordings.items()}
    if item.reference:
        labels["voice"] = str(PurePath(*PurePath(item.reference).parts[-2:]).as_posix())
        del labels["ref_audio"]
    labels |= {name: str(value) for name, value in item.settings.items()}
    return labels | ({"emotion": item.emotion} if item.emotion else {}) | item.columns


def slices_of(
    items: Sequence[Item], clips: Sequence[ScoredClip], names: list[str], scores: list[Score]
) -> Iterator[Slice]:
    """A column with one value, or one for each line, sorts nothing and is left out."""
    made, common = common_clips(clips, names)
    labels = {item.id: labels_of(item) for item in items}
    for column in dict.fromkeys(name for own in labels.values() for name in own):
        groups: dict[str, list[str]] = defaultdict(list)
        for item in common:
            groups[folded(labels[item].get(column, ""))].append(item)
        if not 1 < len(groups) < len(common):
            continue
        for lines in sorted(groups.values(), key=len, reverse=True)[:MOST_GROUPS]:
            systems = {
                name: {
                    score: mean_of(values_of(made[name], lines, score), score) for score in scores
                }
                for name in names
            }
            value = labels[lines[0]].get(column, "")
            yield Slice(by=column, value=value, lines=len(lines), systems=systems)
