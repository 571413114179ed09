"""The one reader of lists, for batches, evaluations and listening tests."""

import posixpath
import re
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from pathlib import Path, PureWindowsPath

from voicebooth.core.errors import InvalidInput, TooLarge
from voicebooth.models.request import MAX_SEED, SpeechRequest
from voicebooth.studio.lines.archive import Archive, is_hidden, posix
from voicebooth.studio.lines.headed import OTHER, Row, headed_rows, header_in, known_columns
from voicebooth.studio.lines.line import REFERENCE, Line, LineList, is_audio_name, item_key
from voicebooth.studio.lines.tables import MB, Source, as_source, read_file, read_source
from voicebooth.studio.lines.unheaded import unheaded_rows
from voicebooth.studio.script.omissions import Omissions
from voicebooth.studio.script.text_files.subtitles import cue_texts, subtitle_format

LARGEST_LIST_MB = 20
MOST_LINES = 50_000

# Turns a path that a list gives into one that `Files` can read.
Locator = Callable[[str], str]

_LIST_SUFFIXES = (".csv", ".tsv", ".lst", ".list")
_LONGEST_PATH = 1000
_FILLED_LINE = re.compile(r'[^\s|,;"][^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]*')
_TOO_MANY = f"A list may have {MOST_LINES:,} lines. Split this one."


def read_list(path: Path, *, confined: bool = False) -> LineList:
    """A list, or a zip that holds one. A zip's list can name nothing outside the zip.

    With `confined`, a list that is not in a zip can name no recording at all.
    """
    if path.suffix.lower() == ".zip":
        return _read_zip(path)
    locate = _nowhere if confined else partial(_beside, path)
    return list_in(read_file(path, LARGEST_LIST_MB), f"The list {path.name}", locate)


def list_in(data: bytes, what: str, locate: Locator | None = None) -> LineList:
    found = parse_list(read_source(data, what, known_columns(), MOST_LINES), locate)
    if not found.lines:
        raise InvalidInput("The list has no sentences in it. Put one on each line.")
    return found


def parse_list(source: Source, locate: Locator | None = None) -> LineList:
    omissions = Omissions()
    if isinstance(source, str):
        source = as_source(source, "The list", known_columns(), MOST_LINES)
    if isinstance(source, str):
        # Parsing takes far more memory than the text. This leaves room for cells of several lines.
        if any(islice(_FILLED_LINE.finditer(source), 4 * MOST_LINES, None)):
            raise TooLarge(_TOO_MANY)
        if subtitles := subtitle_format(text := re.sub(r"\r\n?", "\n", source)):
            source = [["text"], *([cue] for cue in cue_texts(text, subtitles, omissions))]
    table = header_in(source)
    rows, notes = headed_rows(table) if table else unheaded_rows(source)
    return LineList(lines_of(rows, locate or _nowhere), notes + omissions.sentences())


def lines_of(rows: Iterable[Row], locate: Locator) -> list[Line]:
    taken = list(islice(rows, MOST_LINES + 1))
    if len(taken) > MOST_LINES:
        raise TooLarge(_TOO_MANY)
    ids = _ids([row.get("id", f"{number:02}") for number, row in enumerate(taken, 1)])
    return [_line(line_id, row, locate) for line_id, row in zip(ids, taken, strict=True)]


def _ids(given: list[str]) -> list[str]:
    """A recording's path stands for its name, with its folders only where the names repeat."""
    parts = [posix(each).parts if is_audio_name(each) else (each,) for each in given]
    ids = [each[-1] for each in parts]
    if len({*map(item_key, ids)}) < len(ids):
        shared = len(posixpath.commonprefix([each[:-1] for each in parts]))
        ids = ["_".join(each[shared:]) for each in parts]
    seen: dict[str, int] = {}
    for number, line_id in enumerate(ids, 1):
        if not line_id:
            raise InvalidInput(f"Sentence {number} of the list has no id. Give every line one.")
        if (first := seen.setdefault(item_key(line_id), number)) != number:
            raise InvalidInput(
                f"Sentences {first} and {number} of the list both have the id “{line_id[:60]}”. "
                "Give each its own."
            )
    return ids


def _line(line_id: str, row: Row, locate: Locator) -> Line:
    cells = {use: cell for use, cell in row.items() if cell and use != "id"}
    others = [use for use in cells if use.startswith(OTHER)]
    columns = {use.removeprefix(OTHER): cells.pop(use) for use in others}
    text, seed, truth = (cells.pop(use, "") for use in ("text", "seed", "truth"))
    # A spreadsheet may group a seed's digits, but 7.000 could as well be seven.
    if re.fullmatch(r"\d{1,3}(?![.,]000$)(?:[.,'\s]\d{3})+", seed):
        seed = re.sub(r"\D", "", seed)
    whole = re.fullmatch(r"(\d{1,16})(?:[.,]0)?", seed)
    fault = None if text else "It has no text. Fill it in or remove it."
    if seed and not (whole and int(whole[1]) <= MAX_SEED):
        whole, fault = None, f"Its seed “{seed[:40]}” is not a whole number from 0 to {MAX_SEED}."
    # An emotion may come from a saved voice, which has a name and no ending.
    recorded = [
        field
        for field in SpeechRequest.clip_fields
        if field in cells and (field == REFERENCE or is_audio_name(cells[field]))
    ]
    return Line(
        id=line_id,
        text=text,
        seed=int(whole[1]) if whole else None,
        truth=_located(truth, locate) if truth else None,
        model=cells.pop("model", None),
        transcript=cells.pop("transcript", ""),
        recordings={field: _located(cells.pop(field), locate) for field in recorded},
        settings={name: _with_a_point(value) for name, value in cells.items()},
        fault=fault,
        columns=columns,
    )


def _with_a_point(value: str) -> str:
    """Many spreadsheets write 1,25 for 1.25."""
    return value.replace(",", ".") if re.fullmatch(r"-?\d+,\d\d?|0,\d+", value) else value


def _located(name: str, locate: Locator) -> str:
    if len(name) > _LONGEST_PATH or not name.isprintable():
        raise InvalidInput(f"The list names {name[:60]!r}, which cannot be a file's path.")
    return locate(name)


def _beside(list_path: Path, name: str) -> str:
    path = posix(name)
    home = Path.home().joinpath(*path.parts[1:]) if path.parts[:1] == ("~",) else path
    return str(list_path.absolute().parent / home)


def _nowhere(name: str) -> str:
    raise InvalidInput(
        f"The list names the recording {name[:80]}. Put the list and its recordings in a zip, "
        "and upload that."
    )


def _inside(archive: Path, list_name: str, name: str) -> str:
    member = posixpath.normpath(posix(list_name).parent / posix(name))
    if member.partition("/")[0] in ("", "..", ".") or PureWindowsPath(name).drive or ":" in member:
        raise InvalidInput(
            f"The list names {name[:80]}, which is outside its zip. Put the recording in the zip, "
            "and give its path from the list's own folder."
        )
    return str(archive.absolute() / member)


def _read_zip(path: Path) -> LineList:
    if not path.is_file():
        raise InvalidInput(f"There is no zip at {path}. Check the path.")
    archive = Archive(path)
    name = _list_among([name for name in archive.names if not is_hidden(name)])
    if len(data := archive.read(name)) > LARGEST_LIST_MB * MB:
        raise TooLarge(f"{name} is over the limit of {LARGEST_LIST_MB} MB for a list.")
    return list_in(data, f"The list {name}", partial(_inside, path, name))


def _list_among(names: list[str]) -> str:
    lists = [name for name in names if name.lower().endswith(_LIST_SUFFIXES)]
    # Beside a list, these are more often a data set's description or source.
    for endings in (r"(?<!readme)\.txt", r"\.(?:xlsx|jsonl)", r"\.json"):
        lists = lists or [name for name in names if re.search(f"(?i){endings}$", name)]
    if not lists:
        raise InvalidInput("The zip holds no list, such as a .csv, .xlsx or .txt file. Add one.")
    depth = min(len(posix(name).parts) for name in lists)
    first, *others = (name for name in lists if len(posix(name).parts) == depth)
    if others:
        raise InvalidInput(f"The zip holds two lists, {first} and {others[0]}. Keep only one.")
    return first
