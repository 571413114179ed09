"""Clips in a plan's folders that no sentence names."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from voicebooth.core.errors import VoiceboothError
from voicebooth.listening.methods import counted, listed
from voicebooth.listening.plans.folders import Folder
from voicebooth.listening.plans.plan import Lineup
from voicebooth.studio.lines.line import item_key

UNMATCHED = "Not used, for want of a sentence with that id:"

_MOST_NAMED = 5


def unmatched_clips(plan: Lineup) -> Iterator[str]:
    """A note on each folder that has some. One that cannot be read is refused when it is needed."""
    ids = {item_key(item.id) for item in plan.sentences} | {item_key(r.id) for r in plan.readings}
    folders = {f"“{system.name}”": system.folder for system in plan.systems}
    folders["the reference"] = plan.reference.folder if plan.reference else None
    for owner, folder in folders.items():
        with suppress(VoiceboothError):
            stems = Folder(Path(folder)).stems() if folder else {}
            if spare := [stem for key, stem in stems.items() if key not in ids]:
                names = listed(spare, _MOST_NAMED)
                yield f"{UNMATCHED} {counted(len(spare), 'clip')} of {owner} ({names})."
