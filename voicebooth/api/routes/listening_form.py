"""What the form for a listening test offers, and what it holds when a draft is edited."""

from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel

from voicebooth.api.routes.systems import ModelChoice
from voicebooth.api.views import VoiceOption
from voicebooth.core.errors import InvalidInput
from voicebooth.core.people import OWNER
from voicebooth.listening import limits
from voicebooth.listening.making.uploads import UploadedList, is_upload
from voicebooth.listening.methods import Facts, Method, counted
from voicebooth.listening.plans.assignment import CHECKS
from voicebooth.listening.plans.items import SETS, Item, as_typed, parse_sentences, sentence_set
from voicebooth.listening.plans.plan import Plan, Reference, System
from voicebooth.listening.plans.questions import QUESTIONS, TOLD_QUESTIONS
from voicebooth.listening.store import Store
from voicebooth.studio.catalogue import ListedVoice
from voicebooth.studio.lines.archive import MOST_UNPACKED_MB
from voicebooth.studio.studio import Studio


class FormChoices(BaseModel):
    methods: dict[Method, Facts] = {method: method.facts for method in Method}
    questions: dict[str, dict[Method, str]] = QUESTIONS
    told_questions: dict[Method, str] = TOLD_QUESTIONS
    sets: dict[str, list[str]]
    models: list[ModelChoice]
    saved_voices: list[VoiceOption]
    max_zip_mb: int = limits.MAX_ZIP_MB
    max_unpacked_mb: int = MOST_UNPACKED_MB
    max_trials: int = limits.MAX_TRIALS
    max_name_chars: int = limits.MAX_NAME_CHARS
    attention_checks: int = CHECKS

    @classmethod
    def of(cls, studio: Studio, models: list[ModelChoice]) -> Self:
        saved = studio.voices.store.voices(OWNER)
        return cls(
            sets={name: [item.text for item in sentence_set(name)] for name in SETS},
            models=models,
            saved_voices=[VoiceOption.of(ListedVoice.saved(clip)) for clip in saved],
        )


class KeptList(BaseModel):
    """A list that says more than the form's box can hold.

    `name` is its upload's, or `True` for the lines that a draft has already. `references` are the
    kinds of recording that every line has.
    """

    name: str | Literal[True]
    about: str
    references: list[Literal["prompt", "true"]]

    @classmethod
    def of(cls, name: str | Literal[True], source: str, items: list[Item]) -> Self:
        counts = {
            "its own voice": sum(bool(i.reference or "voice" in i.settings) for i in items),
            "a true recording": sum(bool(i.truth) for i in items),
            "its own settings": sum(bool(i.settings.keys() - {"voice"}) for i in items),
            "its own seed": sum(i.seed is not None for i in items),
        }
        extras = [
            f"each with {what}" if count == len(items) else f"{count:,} with {what}"
            for what, count in counts.items()
            if count
        ]
        return cls(
            name=name,
            about=", ".join([f"{counted(len(items), 'line')} from {source}", *extras]),
            references=[
                kind
                for kind in ("prompt", "true")
                if all(map(Reference(listed=kind).listed_for, items))
            ],
        )


class ListOnForm(BaseModel):
    """An uploaded list is either `text` for the box, or `kept`."""

    text: str = ""
    kept: KeptList | None = None
    notes: list[str]

    @classmethod
    def of(cls, uploaded: UploadedList, file_name: str) -> Self:
        name, items, notes = uploaded
        if name is None:
            return cls(text=as_typed(items), notes=notes)
        return cls(kept=KeptList.of(name, file_name, items), notes=notes)


def form_of(store: Store, plan: Plan) -> dict[str, Any]:
    """A draft's plan, as the form is filled in from it."""

    def shown(part: System | Reference) -> dict[str, Any]:
        if not part.folder:
            return part.model_dump()
        path = Path(part.folder)
        if is_upload(store, path):
            return part.model_dump() | {"folder": path.name}
        return part.model_dump() | {"about": f"The clips in {path}"}

    return plan.model_dump(exclude={"sentences", "seed", "notes", "scores"}) | {
        "systems": [*map(shown, plan.systems)],
        "reference": plan.reference and shown(plan.reference),
        "sentences": _sentences_of(plan),
        "has_scores": plan.scores is not None,
    }


def _sentences_of(plan: Plan) -> ListOnForm:
    items = plan.sentences
    if not all(item.is_plain for item in items):
        return ListOnForm(kept=KeptList.of(True, "the draft's list", items), notes=plan.notes)
    if not any(item.text for item in items):
        return ListOnForm(notes=[])
    # Without ids, lines are easier to add. With folders, a deleted line would shift their files.
    bare = "\n".join(item.text for item in items)
    with suppress(InvalidInput):
        if not plan.files and parse_sentences(bare) == items:
            return ListOnForm(text=bare, notes=[])
    return ListOnForm(text=as_typed(items), notes=[])
