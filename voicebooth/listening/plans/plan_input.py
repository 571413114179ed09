"""From what the owner wrote, in a YAML file or on the page, to a Plan."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from voicebooth.core.errors import InvalidInput, TooLarge, explain_invalid
from voicebooth.core.pairs import read_pairs
from voicebooth.listening.limits import (
    MAX_NAME_CHARS,
    MAX_PLAN_DEPTH,
    MAX_PLAN_VALUES,
    MAX_TEXT_FILE_MB,
)
from voicebooth.listening.plans.control import JOIN
from voicebooth.listening.plans.folders import Folder
from voicebooth.listening.plans.items import (
    SETS,
    Item,
    items_of,
    named,
    numbered,
    sentence_set,
)
from voicebooth.listening.plans.plan import Lineup, Reference
from voicebooth.listening.plans.sweeps import swept
from voicebooth.listening.plans.unmatched import unmatched_clips
from voicebooth.models import setting_name
from voicebooth.studio.lines.line import LineList
from voicebooth.studio.lines.reading import parse_list, read_list
from voicebooth.studio.lines.tables import read_file, read_text

EXAMPLE_PLAN = Path(__file__).with_name("example.yaml")

# As in "order #42" and "order # 42".
_NO_COMMENT = re.compile(r"[ \t]+#(?:[^\s#]| \d).*")

Locator = Callable[[str], Path]
Kind = TypeVar("Kind", bound=Lineup)


class _TextLoader(yaml.SafeLoader):
    """Leaves `no`, `007` and `12:30` as they were typed; the plan's own types convert them."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        start: [(tag, rule) for tag, rule in rules if tag.endswith((":null", ":merge"))]
        for start, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


def load_as(kind: type[Kind], path: Path) -> Kind:
    """Files and folders that the plan names are looked for beside it."""
    text = read_text(read_file(path, MAX_TEXT_FILE_MB), f"The plan {path}")
    try:
        _check_shape(text)
        written = yaml.load(text, _TextLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise InvalidInput(
            f"The plan is not valid YAML{f' at line {mark.line + 1}' if mark else ''}: "
            f"{getattr(error, 'problem', 'it holds a control character')}. "
            "Indent with spaces, and put quotes round text that has a colon in it."
        ) from error
    return parse_as(kind, written, path.parent)


def parse_as(kind: type[Kind], written: object, folder: Path) -> Kind:
    """A plan as keys and values, whose files are looked for in `folder`."""
    return _parse(
        kind, written, lambda name: (folder / Path(name.replace("\\", "/")).expanduser()).resolve()
    )


def parse_form_as(
    kind: type[Kind], body: bytes, locate: Locator, kept: list[Item] | None = None
) -> Kind:
    """A plan as JSON. `sentences` and a system's `setting_lines` are what was typed in the page.

    `list` names an uploaded zip, in place of `sentences`. As `true`, it means the `kept` ones.
    """
    try:
        fields = TypeAdapter(dict[str, Any]).validate_json(body)
    except ValidationError as error:
        raise explain_invalid(error, "The plan") from error
    if isinstance(upload := fields.pop("list", None), str) and upload:
        fields["sentences"] = read_list(locate(upload), confined=True)
    elif upload is True and kept:
        fields["sentences"] = kept
    elif isinstance(pasted := fields.get("sentences"), str):
        listed = parse_list(pasted)
        fields["sentences"] = listed if listed.lines else None
    if isinstance(systems := fields.get("systems"), list):
        fields["systems"] = [_with_lines_read(system) for system in systems]
    return _parse(kind, fields, locate)


def _with_lines_read(system: object) -> object:
    if not (isinstance(system, dict) and isinstance(system.get("setting_lines"), str)):
        return system
    lines = filter(str.strip, system.pop("setting_lines").split("\n"))
    where = f"The settings box of “{str(system.get('name', ''))[:MAX_NAME_CHARS]}”"
    pairs = read_pairs(
        lines, where, "one name=value a line", marks="=:", may_be_blank=True, keep_case=True
    )
    if isinstance(settings := system.setdefault("settings", {}), dict):
        settings.update((setting_name(name), _typed_value(value)) for name, value in pairs)
    return system


def _typed_value(text: str) -> object:
    """A list or a table is written as JSON. Words such as `[sighs] Well` stay words."""
    if text.startswith(("[", "{")):
        with suppress(ValueError):
            return from_json(text, allow_inf_nan=False)
    return text


def _parse(kind: type[Kind], written: object, locate: Locator) -> Kind:
    """`locate` turns the name of a file or folder into the place where it is."""
    if not isinstance(written, dict):
        raise InvalidInput("A plan is a list of keys and values, with `sentences` and `systems`.")
    fields = _tidied(written)
    for name in fields.keys() & {"notes", "scores"}:
        raise InvalidInput(f"The plan does not use `{name}`. Leave it out.", param=name)
    if isinstance(fields.get("method"), str):
        fields["method"] = fields["method"].strip().lower()
    if isinstance(fields.get("systems"), list):
        fields["systems"] = [
            each for system in fields["systems"] for each in swept(_located(system, locate))
        ]
    if "reference" in fields:
        fields["reference"] = _located(fields["reference"], locate)
    if "sentences" in fields:
        fields |= _sentences(fields["sentences"], locate)
        asked = fields.get("method"), fields.get("question")
        fields.setdefault("reference", Reference.from_list(fields["sentences"], *asked))
    elif from_folders := _items_in_folders(fields.get("systems")):
        plain = [item for item in from_folders if JOIN not in item.id]
        fields["sentences"] = plain if fields.get("control") else from_folders
    try:
        plan = kind.model_validate(fields)
    except ValidationError as error:
        raise explain_invalid(error, "The plan") from error
    return plan.model_copy(update={"notes": [*plan.notes, *unmatched_clips(plan)]})


def _tidied(part: dict[Any, Any]) -> dict[str, Any]:
    return {str(key).strip().lower(): value for key, value in part.items() if value is not None}


def _located(part: object, locate: Locator) -> object:
    if not isinstance(part, dict):
        return part
    fields = _tidied(part)
    if isinstance(fields.get("folder"), str) and fields["folder"]:
        fields["folder"] = str(locate(fields["folder"]))
    return fields


def _sentences(written: object, locate: Locator) -> dict[str, Any]:
    if isinstance(written, str) and written.strip().lower() not in SETS:
        if "\n" in written or not Path(written).suffix:
            raise InvalidInput(
                f"`sentences` is a list, a file's name, or one of the sets {', '.join(SETS)}."
            )
        written = read_list(locate(written))
    if not isinstance(written, LineList):
        return {"sentences": _items(written)}
    notes = ["The list's `model` column is not used, since each system has its own."]
    notes *= any(line.model for line in written.lines)
    return {"sentences": items_of(written), "notes": written.notes + notes}


def _items(written: object) -> list[Item]:
    if isinstance(written, str):
        return sentence_set(written.strip().lower())
    if isinstance(written, list) and all(isinstance(item, Item) for item in written):
        return written
    if isinstance(written, list) and all(isinstance(text, str) for text in written):
        return numbered(written)
    if isinstance(written, dict) and all(isinstance(text, str) for text in written.values()):
        return named((str(name), text) for name, text in written.items())
    raise InvalidInput(
        "Each of the `sentences` must be plain text. Put quotes round any that has a colon in it "
        "or starts with a bracket.",
        param="sentences",
    )


def _items_in_folders(systems: object) -> list[Item]:
    """With no model to speak them, sentences need no text: the files' names are the items."""
    if not isinstance(systems, list):
        return []
    folders = [system.get("folder") if isinstance(system, dict) else None for system in systems]
    names: dict[str, str] = {}
    for folder in folders:
        if not isinstance(folder, str):
            return []
        names = Folder(Path(folder)).stems() | names
    return [Item(id=name, text="") for name in sorted(names.values())]


def _check_shape(text: str) -> None:
    """Refuse deep nesting, aliases that multiply, and a key that would silently replace another."""
    too_much = TooLarge(
        f"A plan may be {MAX_PLAN_DEPTH} levels deep and hold {MAX_PLAN_VALUES:,} values."
    )
    depth = 0
    for count, event in enumerate(yaml.parse(text, _TextLoader)):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_PLAN_DEPTH or count > MAX_PLAN_VALUES:
            raise too_much
    nodes = [yaml.compose(text, _TextLoader)]
    for node in nodes:
        if isinstance(node, yaml.ScalarNode):
            _check_whole(node, text)
        elif isinstance(node, yaml.MappingNode):
            _check_keys(node)
            nodes += [part for pair in node.value for part in pair]
        elif isinstance(node, yaml.SequenceNode):
            nodes += node.value
        if len(nodes) > MAX_PLAN_VALUES:
            raise too_much


def _check_whole(node: yaml.ScalarNode, text: str) -> None:
    """YAML ends a text at " #". After a number or one word, that is surely a comment."""
    is_words = " " in node.value or not node.value or node.value.istitle()
    if is_words and not node.style and (cut := _NO_COMMENT.match(text, node.end_mark.index)):
        raise InvalidInput(
            f"On line {node.end_mark.line + 1} of the plan, “{cut[0].strip()[:40]}” would be taken "
            "for a comment. Put quotes round the whole text, or the comment on a line of its own."
        )


def _check_keys(mapping: yaml.MappingNode) -> None:
    seen = set()
    for key, _ in mapping.value:
        if isinstance(key, yaml.ScalarNode):
            if key.value.lower() in seen:
                raise InvalidInput(
                    f"Line {key.start_mark.line + 1} of the plan repeats `{key.value}`. Keep one."
                )
            seen.add(key.value.lower())
