"""What a text brings along from a PDF, a web page or a chat, and nobody would read out."""

import re
from html import unescape
from html.entities import html5

import regex

from voicebooth.core.text import GONE, closed_up
from voicebooth.studio.script.marks import SKIP_VERBATIM
from voicebooth.studio.script.omissions import Omissions, Omitted

# Only with its semicolon is it an entity: "R&not D" is not "R¬ D".
_ENTITY = re.compile(r"&(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{2,30};)")

_LINE_END_HYPHEN = regex.compile(
    r"[-‐](?<=(?P<before>[\p{L}\p{N}'’-]{0,40}[\p{L}\p{N}]).) ?\n ?"
    r"(?=(?P<after>[\p{L}\p{N}].{0,40}))"
)
# As in "pre- and post-war".
_SUSPENDED = regex.compile(r"(?:and|or|to) \p{L}+-|(?:und|oder|bzw)\b")
# With no dictionary, these are the halves by which a compound is told from a broken word.
_BEGINS_A_COMPOUND = regex.compile(
    r"(?i).|.*[-\p{N}].*|well|self|half|all|two|three|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
)
_ENDS_A_COMPOUND = regex.compile(
    r"(?:of|in|to|the|and|by|a)-|(?:term|year|old|based|level|scale|known|made|free|time)\b"
)

# A raised number is a power after a number, a variable or a unit, and otherwise a note's.
_TAKES_A_POWER = (
    r"\b(?:(?!(?:it|so|us|uk|eu|un|me|he|we|is|of|on|to|up|no|do|go|be)\b)\p{Greek}?\p{Latin}{1,2}"
    r"|\p{Greek}|sinh?|cosh?|tanh?|cot|csc|sec|log|min|mol|rad|radius|chi|sigma|omega"
    r"|\p{L}*met(?:er|re|ro)s?|miles?|inch(?:es)?|feet|foot|yards?|seconds?)|[米里尺寸秒]"
    r"|[=+×÷] ?\p{L}+"
)
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_STOP = r"[.,;:!?\"”’»。，；！？]"
_FOOTNOTE = regex.compile(
    rf"[{_RAISED}](?<=(?:\p{{L}}|\p{{L}}{{3}}\)|[\w)]{_STOP}{{1,3}}).)"
    rf"(?:(?<!(?:(?i:{_TAKES_A_POWER})|\d\p{{Latin}}{{1,2}}).)|(?<=\p{{L}}{{2}}¹)(?![{_RAISED}]))"
    rf"[{_RAISED}]*+(?:[,⁻˒][{_RAISED}]++)*+(?![/⁄]| ?[=+×÷]|\p{{Lu}}\p{{Ll}}?\b)"
)

_NUMBERS = r"[1-9]\d{0,2}(?: ?[,–-] ?[1-9]\d{0,2}){0,20}"
_CITED = rf"(?:\[(?:{_NUMBERS}|[a-z]|(?:note|nb|注) ?\d\d?)\])++(?!\()"
_WIKI_NOTE = (
    r"\[(?:(?:citation|clarification|page) needed|(?:by whom|who|when)\?)\]"
    r"|(?<=\S)\[(?:edit|update)\]|\[edit\](?= ?\n)"
)
# After a stop, a name, a year or a Chinese word. After any word only in a text that has such a
# mark, since `items[3]` looks the same.
_CITATION = regex.compile(
    _WIKI_NOTE
    + rf"|(?=\[)(?<=[\w)\]]{_STOP}{{1,3}}|\p{{Han}}|\w \p{{Lu}}\p{{Ll}}{{2,30}}|\b\d{{4}})"
    + _CITED
)
_CODE = re.compile(r"\w\[[0ijk]\]")
_LIKELY_CITATION = regex.compile(rf"(?=\[)(?<=\p{{L}}{{3}}|[\d)%{GONE}]){_CITED}")

_EMOTICON = regex.compile(
    SKIP_VERBATIM + r"(?<!\S)(?:>?[:;]['’]?-?(?:[()]{1,4}|[DPpOo/|*])|=[()]|\^_{0,3}\^|-_-)"
    r"(?![^\s.,!?])"
    # Not "less than three", which follows a short name or has a word or a stop after it.
    r"|(?<!\S)(?<!\b(?:\p{L}|\d+|is|are|was|were|be) )(?:</?3)++"
    r"(?= ?$|!| (?!(?:Year|Month|Week|Day|Hour|Minute)s)[\p{Lu}:;])"
    r"|(?<=\bI )<3(?= )",
    regex.MULTILINE,
)
_MAY_BE_EMOTICON = re.compile(r"[:;=][-'’()DPpOo/|*]|\^[_^]|-_-|</?3")


def unescaped(text: str) -> str:
    """With each entity, such as `&amp;`, as its character."""
    if "&" not in text:
        return text
    return _ENTITY.sub(
        lambda found: unescape(found[0]) if found[1][0] == "#" else html5.get(found[1], found[0]),
        text,
    )


def as_prose(text: str, characters: str, omissions: Omissions) -> str:
    """`text` is cleaned, and holds no more than `characters`."""
    if "\n" in text:
        text = _LINE_END_HYPHEN.sub(_rejoined, text)
    for is_needed, mark, kind in (
        (not set(_RAISED).isdisjoint(characters), _FOOTNOTE, Omitted.FOOTNOTE_MARK),
        ("[" in characters and not _CODE.search(text), _CITATION, Omitted.CITATION),
        (
            not set(":;=^_<").isdisjoint(characters) and _MAY_BE_EMOTICON.search(text),
            _EMOTICON,
            Omitted.EMOTICON,
        ),
    ):
        text, count = mark.subn(GONE, text) if is_needed else (text, 0)
        if count and mark is _CITATION:
            text, more = _LIKELY_CITATION.subn(GONE, text)
            count += more
        omissions.add(kind, count)
    return closed_up(text)


def _rejoined(hyphen: regex.Match[str]) -> str:
    before, after = hyphen["before"], hyphen["after"]
    if _SUSPENDED.match(after):
        return hyphen[0]
    is_broken = len(before) > 3 and after[0].isupper() if before.isupper() else after[0].islower()
    is_compound = _BEGINS_A_COMPOUND.fullmatch(before) or _ENDS_A_COMPOUND.match(after)
    return "" if is_broken and not is_compound else "-"
