"""The Markdown marks inside a line, as people type and paste them, told from sums and names."""

import re

import regex

from voicebooth.core.text import PHONEMES, PRONUNCIATION_MARKUP, WORD_WITH_PHONEMES

# What goes to a model exactly as it was typed.
VERBATIM = re.compile(
    f"{PRONUNCIATION_MARKUP.pattern}|{PHONEMES.pattern}|{WORD_WITH_PHONEMES.pattern}"
)
# Where a link can lead. In `[Ann]: Hello` and `[Ann](sighs)`, the second part is words.
ADDRESS = (
    r"(?:[A-Za-z][\w+.-]{0,20}://|(?:mailto|tel|data):|www\.|\.{0,2}/|#(?!\d+(?![\w-]))"
    r"|(?:LICEN[CS]E|README|AUTHORS|COPYING|NOTICE|CHANGELOG|CONTRIBUTING)\b"
    r"|[\w%/~-]{1,200}(?:\.[\w-]{1,60}){0,4}\.[a-z][a-z0-9]{1,7}(?![\w.]))"
)
FOOTNOTE_MARK = re.compile(r"(?m)^\[\^[\w-]{1,20}\]:|\[\^[\w-]{1,20}\]")
TABLE_RULE = re.compile(r"(?=.*\|)[ \t]*+\|?(?:[ \t]*+:?-++:?[ \t]*+(?:\||$))++[ \t]*+")

SKIP_VERBATIM = f"(?:{VERBATIM.pattern})(*SKIP)(*FAIL)|"
# Chinese and Japanese have no spaces, so a mark that touches one of their words may be emphasis.
_LETTER = r"[^\W_\p{Han}\p{Hiragana}\p{Katakana}]"
_PAIRED = regex.compile(
    SKIP_VERBATIM
    # A product such as 长*宽*高.
    + r"(?<=\p{Han})(?:\*\p{Han}){2,}+(*SKIP)(*FAIL)"
    r"|(?<![\w=])==(?P<words>\p{L}[^=]{0,300}+)(?<!\s)==(?![\w=])"
    rf"|(?<!{_LETTER}|[*)\]])\*{{2,3}}+(?P<words>(?!\s)[^*]{{1,300}}+)(?<!\s)\*{{2,3}}+"
    r"(?!(?<=\d\*+)\d)"
    r"|(?<=\p{L})\*\*(?P<words>\p{L}{2,40}+)\*\*(?![\d*])"
    r"|(?<![\w*)\]])\*(?P<words>\p{L}{2,40}+)\*(?![\d*])"
    rf"|(?:(?<![\w*)\]/])\*|(?<!{_LETTER}|[*)\]/])\*(?=\p{{L}}[^*]))"
    rf"(?P<words>(?!\s|\.\w)[^*]{{1,300}}+)(?<!\s)\*(?!{_LETTER}|[*(])"
)
# A cut or a tag may come between the two halves of a pair, so each half is also judged alone.
_STARTS = r"(?<![^\s\p{Ps}\p{Pi}\p{Pd}\p{Han}\"'*_~`，。：；！？、¿¡])"
_LONE_MARK = regex.compile(
    SKIP_VERBATIM
    # Powers, products, grades, dialling codes and wildcards.
    + rf"(?:(?<={_LETTER}|[)\]%])\*++(?={_LETTER}|[(\p{{Sc}}]|[-.]\d)|(?<=\w)\*(?=\w)"
    r"|(?<=[\d)] |\b\w )\*\*(?= \d)|(?<=\d )\*(?=\d)|(?<=\d)~~(?=\d)"
    r"|(?<=\b(?:\d{1,9}|A))\*(?= \w)|\*(?=\.\w|\d{1,9}[#*])"
    r"|(?<=[(\"“'/])\*(?=[)\"”'](?!\w))|(?<=/)\*|\*(?=/))(*SKIP)(*FAIL)"
    r"|\*{2,}|(?<=\S)\*|\*(?=\S)|~{2,}|`+|\[{2,}|\]{2,}"
    rf"|{_STARTS}(?:_++(?=\S)|_{{2,}})|_(?=/_)|(?<=_/)_"
    r"|(?<=[^\s_/])_++(?![\w/@]|\.\w)|(?<=\p{Han})_{2,}"
)
_ANY_MARK = re.compile(r"[*_`]|~~|==|\[\[|\]\]|<br")
_APOSTROPHE = re.compile(r"(?<=\w)`(?=(?:s|t|d|m|ll|re|ve)\b)")
_GAP = regex.compile(SKIP_VERBATIM + r"<br ?/?>|(?<=\[\[[^\[\]|]{1,200})\|")

_LABEL = r"(?P<words>(?:[^\[\]]|\[[^\[\]]{0,100}+\]){0,300}+)"
_LINK = regex.compile(
    SKIP_VERBATIM + rf"(?:(?<![\w!])!)?\[{_LABEL}\]\(<?(?={ADDRESS})"
    r"(?:[^\s()]|\([^\s()]{0,100}+\)){1,2000}+(?: \"[^\"\n]{0,200}+\")?\)"
)
_DEFINITION = re.compile(r"(?m)^ ?\[([^\[\]\n]{1,100})\]: <?https?://\S+(?: \"[^\"\n]*\")? ?$")
_REFERENCE = re.compile(r"\[([^\[\]]{1,300})\]\[([^\[\]]{0,100})\]")
_BAR = regex.compile(
    SKIP_VERBATIM + r"(?:\\\||`[^`]{1,200}`|\[\[[^\[\]]{1,200}\]\])(*SKIP)(*FAIL)|\|"
)


def without_marks(text: str) -> str:
    """Without the marks for emphasis, code and wiki links. `5*3` and `snake_case` keep theirs."""
    if not _ANY_MARK.search(text):
        return text
    text = _GAP.sub(" ", _APOSTROPHE.sub("'", text))
    return _LONE_MARK.sub("", without_pairs(text))


def without_pairs(text: str) -> str:
    """Without the marks that are plainly two halves of a pair, even inside a word."""
    return _PAIRED.sub(r"\g<words>", text) if "*" in text or "==" in text else text


def without_links(text: str) -> str:
    """Links and images as their words alone."""
    # Twice, for an image inside a link.
    for _ in range(2):
        text = _LINK.sub(r"\g<words>", text) if "](" in text else text
    if "]: " in text and (labels := {label.lower() for label in _DEFINITION.findall(text)}):
        text = _REFERENCE.sub(
            lambda link: link[1] if (link[2] or link[1]).lower() in labels else link[0],
            _DEFINITION.sub("", text),
        )
    return FOOTNOTE_MARK.sub("", text) if "[^" in text else text


def cells(row: str) -> list[str]:
    """The cells of a table's row that hold something."""
    starts, ends = [0], []
    for bar in _BAR.finditer(row):
        ends.append(bar.start())
        starts.append(bar.end())
    found = (row[start:end].strip() for start, end in zip(starts, [*ends, len(row)], strict=True))
    return [cell.replace("\\|", "|") for cell in found if cell]
