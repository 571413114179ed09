"""A list with no header, whose columns are told by what stands in them."""

import re
from difflib import SequenceMatcher
from itertools import takewhile, zip_longest
from statistics import fmean

import regex

from voicebooth.core.errors import InvalidInput
from voicebooth.core.text import spoken_length
from voicebooth.studio.lines.headed import Row, names_ids
from voicebooth.studio.lines.line import REFERENCE, is_audio_name
from voicebooth.studio.lines.sheets import Sheet
from voicebooth.studio.lines.splitting import ADD_A_HEADER, Cells, split_lines
from voicebooth.studio.lines.tables import Source

_PROSE = regex.compile(r"[.,!?;…。，！？、][\p{Pe}\p{Pf}\"']*(?:\s|$)|[，。]|(?:\S+\s){3}")
# Pinyin with its tones, ARPAbet, or anything with a letter of the phonetic alphabet.
_PHONES = re.compile(r"(?:\W*+(?:[a-zü]++[1-5]|[A-Z]{1,2}+\d?)\b)++\W*|.*[\u0250-\u02ff].*|")
_LONGEST_LABEL = 20
_SAMPLED = 200
_LABEL = regex.compile(r"(?:[\p{L}\p{M}_#()/-]++ ?){0,3}")


def unheaded_rows(source: Source) -> tuple[list[Row], list[str]]:
    """The rows, and notes on the titles and columns that are not used."""
    titles, rows, is_padded = split_lines(source) if isinstance(source, str) else _of_sheet(source)
    notes = [f"The list's line “{title[:60]}” is taken for a title." for title in titles]
    if _starts_with_a_header(rows):
        notes.append(f"The list's line “{', '.join(rows.pop(0))[:60]}” is taken for its header.")
    columns = [list(column) for column in zip_longest(*rows, fillvalue="")]
    uses = _uses(columns)
    if is_padded:
        _refuse_emptied_texts(columns)
    notes += [
        f"The list's column {at + 1}, which begins with “{column[0][:40]}”, is not used."
        for at, column in enumerate(columns)
        if at not in uses.values()
    ]
    return [{use: columns[at][row] for use, at in uses.items()} for row in range(len(rows))], notes


def _of_sheet(sheet: Sheet) -> tuple[list[str], list[Cells], bool]:
    used = sorted({at for cells in sheet for at, cell in enumerate(cells) if cell.strip()})
    rows = [[cells[at].strip() for at in used if at < len(cells)] for cells in sheet if cells]
    titles = [*takewhile(lambda cells: len(cells) == 1 < len(used) and cells[0].count(" "), rows)]
    return [cells[0] for cells in titles], rows[len(titles) :], False


def _starts_with_a_header(rows: list[Cells]) -> bool:
    """Of names that we do not know, such as `Key,Line`."""
    first, *others = rows[:_SAMPLED] or [[]]
    if len(first) < 2 or not others or not all(first) or not all(map(_LABEL.fullmatch, first)):
        return False
    is_unlike = [
        at
        for at in range(len(first))
        if not any(
            at < len(cells) and cells[at] and _LABEL.fullmatch(cells[at]) for cells in others
        )
    ]
    if any(map(names_ids, first)) or len(is_unlike) == len(first):
        return True
    if len(others) > 1 and is_unlike:
        raise InvalidInput(
            f"The list's first line, “{', '.join(first)[:60]}”, may be a header or a sentence. "
            f"{ADD_A_HEADER}"
        )
    return False


def _refuse_emptied_texts(columns: list[Cells]) -> None:
    """With nothing after it, the speaker of path|speaker|text would pass for the text."""
    if (
        len(columns) == 2
        and _is_audio(columns[0])
        and any(columns[1])
        and not _is_prose(columns[1])
    ):
        cell = next(filter(None, columns[1]))
        raise InvalidInput(
            f"The list's last column is empty, and “{cell[:40]}” may be a speaker or the words to "
            f"speak. {ADD_A_HEADER}"
        )


def _uses(columns: list[Cells]) -> dict[str, int]:
    """Which column is for what."""
    if len(columns) < 2:
        return {"text": 0} if columns else {}
    audio = [at for at, column in enumerate(columns) if _is_audio(column)]
    if len(columns) > 2 and _is_prose(columns[0]) and 0 not in audio:
        raise InvalidInput(f"The list's first column does not look like ids. {ADD_A_HEADER}")
    if 2 in audio and len(columns) > 3:
        return _seed_tts(columns, audio)
    if audio[-1:] == [2]:
        return {"id": 0, "text": 1, REFERENCE: 2}
    if len(columns) == 2:
        are_ids = all(re.fullmatch(r"[\w./-]*\w", cell, re.ASCII) for cell in columns[1])
        is_reversed = audio == [1] or (are_ids and _is_prose(columns[0]))
        return {"id": 1, "text": 0} if is_reversed else {"id": 0, "text": 1}
    return {"id": 0, "text": _text_column(columns, audio)}


def _seed_tts(columns: list[Cells], audio: list[int]) -> dict[str, int]:
    """An id, a prompt's text, the prompt, the text, and perhaps a true recording."""
    has_truth = len(columns) > 4
    for line_id, prompt, text in zip(columns[0], columns[2], columns[3], strict=True):
        is_shaped = is_audio_name(prompt) if prompt else bool(text)
        if not is_shaped or (has_truth and 4 not in audio):
            raise InvalidInput(
                f"The list looks like Seed-TTS-eval's, but its line “{line_id[:60]}” is not "
                "id|prompt text|prompt.wav|text, with at most a true recording after that. Mend "
                "it, or put a header above the columns."
            )
    return {"id": 0, "transcript": 1, REFERENCE: 2, "text": 3} | ({"truth": 4} if has_truth else {})


def _text_column(columns: list[Cells], audio: list[int]) -> int:
    worded = [
        at
        for at, column in enumerate(columns)
        if at and at not in audio and any(column) and not _are_numbers(column)
    ]
    prose = [at for at in worded if _is_prose(columns[at])]
    # LJ Speech has each text twice, the second time spelt out. Others add its phones.
    if prose == [1, 2] and len(columns) == 3 and all(map(_PHONES.fullmatch, columns[2][:20])):
        return 1
    prose = prose or worded
    first, *others = prose or [1]
    if all(_are_alike(columns[first], columns[other]) for other in others):
        return first
    cells = " and ".join(f"“{columns[at][0][:40]}”" for at in prose[:2])
    raise InvalidInput(
        f"Either of the columns that begin with {cells} could be the text. {ADD_A_HEADER}"
    )


def _is_audio(column: Cells) -> bool:
    return 2 * sum(map(is_audio_name, column)) > sum(map(bool, column))


def _are_numbers(column: Cells) -> bool:
    return all(re.fullmatch(r"[\d.,]*", cell) for cell in column)


def _is_prose(column: Cells) -> bool:
    """As against a speaker's name, a language or a mood, which are short and come again."""
    cells = [cell for cell in column[:_SAMPLED] if cell]
    if not cells or (len(cells) > 3 and 2 * len(set(cells)) <= len(cells)):
        return bool(cells) and all(_PROSE.search(cell) for cell in cells)
    return fmean(bool(_PROSE.search(cell)) or _is_long(cell) for cell in cells) > 0.5


def _is_long(cell: str) -> bool:
    return not re.fullmatch(r"[!-~]+", cell) and spoken_length(cell[:100]) > _LONGEST_LABEL


def _are_alike(first: Cells, second: Cells) -> bool:
    pairs = [(a.lower(), b.lower()) for a, b in zip(first[:20], second[:20], strict=True) if b]
    return (
        not pairs or fmean(SequenceMatcher(None, a[:200], b[:200]).ratio() for a, b in pairs) > 0.55
    )
