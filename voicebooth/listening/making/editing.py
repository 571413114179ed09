"""Giving a draft another plan, while keeping every clip that the new plan would make alike."""

import json
from collections.abc import Hashable
from dataclasses import replace
from itertools import count

from voicebooth.core.errors import Conflict
from voicebooth.listening.making.sources import check_sources
from voicebooth.listening.methods import Method
from voicebooth.listening.plans.items import Item
from voicebooth.listening.plans.plan import Plan, Reference, System
from voicebooth.listening.plans.unmatched import UNMATCHED
from voicebooth.listening.store import Clip, Store, StoredTest, left_out_items
from voicebooth.studio.lines.line import item_key
from voicebooth.studio.studio import Studio


def require_draft(test: StoredTest) -> None:
    if test.status != "draft":
        raise Conflict("This test is frozen, so it cannot be edited. Make a new one.")


def edit_draft(studio: Studio, store: Store, test: StoredTest, plan: Plan) -> StoredTest:
    """The test keeps its id, its link and its seed. Clips that are missing are still to be made."""
    with test.held():
        test = store.get(test.id)
        require_draft(test)
        before = store.clips(test)
        after = _carried_over(before, test.plan, plan)
        # A draft has its own copy of each clip, and so outlives the evaluation that they came from.
        check_sources(studio, plan, {clip.system for clip in after if clip.is_waiting})
        store.replace_plan(test, _with_what_holds(test.plan, plan), after)
        for number in {clip.number for clip in before} - {clip.number for clip in after}:
            test.draft_path(number).unlink(missing_ok=True)
    return store.get(test.id)


def _with_what_holds(old: Plan, new: Plan) -> Plan:
    """The form has no seed, notes or scores. Scores hold while no system or sentence is new."""
    same_clips = _origins(old) == _origins(new) and all(i in old.sentences for i in new.sentences)
    on_the_list = [note for note in old.notes if not note.startswith(UNMATCHED)]
    notes = on_the_list * (new.sentences == old.sentences) + new.notes
    return new.model_copy(
        update={
            "seed": old.seed,
            "notes": list(dict.fromkeys(notes)),
            "scores": old.scores if same_clips else None,
        }
    )


def _carried_over(clips: list[Clip], old: Plan, new: Plan) -> list[Clip]:
    items, origins = {item.id: item for item in old.sentences}, _origins(old)
    made = {(clip.system, _asked(items[clip.item], origins[clip.system])): clip for clip in clips}
    # Fresh numbers, so that no new clip is ever taken for the file of one that has gone.
    numbers = count(max(clip.number for clip in clips) + 1)
    former_names = _former_names(old, new)
    gone = {_said(items[item]) for item in left_out_items(clips)}
    carried = []
    for name, origin in _origins(new).items():
        for item in new.sentences:
            kept = made.pop((former_names.get(name, ""), _asked(item, origin)), None)
            clip = kept or Clip(next(numbers), item.id, name, None, None, [], [])
            left_out = kept.left_out if kept else _said(item) in gone
            carried.append(replace(clip, item=item.id, system=name, left_out=left_out))
    return carried


def _origins(plan: Plan) -> dict[str, System | Reference]:
    parts = [part for part in (*plan.systems, plan.reference) if part]
    return dict(zip(plan.sources, parts, strict=True))


def _former_names(old: Plan, new: Plan) -> dict[str, str]:
    """A system that was only renamed is the same system. Of two alike, each keeps its own clips."""
    was, now = (
        {name: _recipe(origin, plan) for name, origin in _origins(plan).items()}
        for plan in (old, new)
    )
    former = {name: name for name in now if was.get(name) == now[name]}
    for name, recipe in now.items():
        free = (other for other in was if was[other] == recipe and other not in former.values())
        if name not in former and (other := next(free, None)):
            former[name] = other
    return former


def _recipe(origin: System | Reference, plan: Plan) -> dict[str, object]:
    """Settings as the form's box has them, in which 0.8 and "0.8" are one value."""
    recipe = origin.model_dump(exclude={"name"})
    recipe["settings"] = {
        name: " ".join(value.split()) if isinstance(value, str) else json.dumps(value)
        for name, value in recipe.get("settings", {}).items()
        if value not in (None, "")
    }
    if isinstance(origin, Reference):
        # MUSHRA's is checked against the text, and other methods' is not.
        recipe["is_rated"] = plan.method is Method.MUSHRA
    return recipe


def _said(item: Item) -> str:
    return item.model_dump_json(exclude={"id"}) if item.text else item_key(item.id)


def _asked(item: Item, origin: System | Reference) -> Hashable:
    """A file is found by the sentence's id, but a model says the same under any number."""
    return item.model_dump_json(exclude={"id"}), origin.folder and item_key(item.id)
