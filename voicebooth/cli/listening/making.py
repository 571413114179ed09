"""The work of `voicebooth listening create`."""

import asyncio
from typing import Any

from voicebooth.cli.listening.output import print_link, print_review
from voicebooth.cli.opening import own_studio
from voicebooth.cli.progress import showing_progress
from voicebooth.cli.terminal import tell
from voicebooth.core.errors import Conflict
from voicebooth.listening.making import make_clips
from voicebooth.listening.making.freezing import freeze
from voicebooth.listening.making.sources import check_sources
from voicebooth.listening.methods import counted
from voicebooth.listening.plans.plan import Plan
from voicebooth.listening.review import review
from voicebooth.listening.store import Store


async def create_from(plan: Plan, again: bool, **flags: Any) -> None:
    """A draft that has this very plan is carried on with, not made afresh."""
    for note in plan.notes:
        tell(note)
    async with own_studio(**flags) as studio:
        store = Store(studio.database)
        check_sources(studio, plan)
        drafts = (test for test in store.all() if test.status == "draft" and test.plan == plan)
        test = next(drafts, None) or store.add(plan)
        print(f"Test {test.id}", flush=True)
        with showing_progress() as meter:
            await make_clips(studio, store, test, lambda _: again, meter.wait, meter.advance)
        found = review(store, test)
        print_review(test, found)
        if failed := sum(clip.failed for clip in found.flagged):
            raise Conflict(
                f"{counted(failed, 'clip')} failed, so the test is still a draft. Add --again to "
                f"retry, or run `voicebooth listening open {test.id} --leave-out-failed`."
            )
        if found.flagged:
            tell(
                "The test is still a draft. Listen to the doubtful clips, then add --again to "
                f"remake them, or run `voicebooth listening open {test.id}` to keep them. "
                "With --leave-out-doubtful, that drops their sentences for every system."
            )
            return
        await asyncio.to_thread(freeze, store, test)
        print_link(test)
