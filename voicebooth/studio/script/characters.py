"""Which characters a text holds, and the removal of those that cannot be spoken."""

import re

import numpy as np
import regex

_LINE_ENDS = {"\r": "\n", "\v": "\n", "\x85": "\n", "\u2028": "\n", "\f": "\n\n", "\u2029": "\n\n"}
_SPACE = regex.compile(r"[\p{Zs}\t\x1c-\x1f]")
# The two joiners are spelling in Persian and Hindi.
_INVISIBLE = regex.compile(
    r"(?![\n\u200c\u200d])[\p{Cc}\p{Cf}\p{Cs}\p{Co}\ufe00-\ufe0f\ufffc-\uffff]"
)
EMOJI = regex.compile(
    r"(?![\x00-\u218f])[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\u20e3]"
)
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}[mK]")
# Where a word was broken over two lines, as PDF readers copy it.
_SOFT_HYPHEN = re.compile(r"[\xad\ufffe\x02](?<=\w.) ?\n(?=\w)")
# Up to this many changes, a pass for each is quicker than one pass that looks every character up.
_FEW = 16


def census(text: str) -> dict[str, int]:
    """How often each character occurs. Later steps then work on dozens, not on 100,000."""
    counts = np.bincount(np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4"))
    codes = np.flatnonzero(counts)
    return dict(zip(map(chr, codes.tolist()), counts[codes].tolist(), strict=True))


def cleaned(text: str, characters: str) -> str:
    """`text`, which holds `characters`, with plain line ends, single spaces and no emoji."""
    changes = dict.fromkeys(_INVISIBLE.findall(characters), "")
    changes |= dict.fromkeys(_SPACE.findall(characters) + EMOJI.findall(characters), " ")
    changes |= {end: plain for end, plain in _LINE_ENDS.items() if end in characters}
    changes.pop(" ", None)
    if "\r" in changes:
        text = text.replace("\r\n", "\n")
    if "\x1b" in changes:
        text = _TERMINAL_COLOUR.sub("", text)
    if not changes.keys().isdisjoint("\xad\ufffe\x02"):
        text = _SOFT_HYPHEN.sub("", text)
    if len(changes) > _FEW:
        text = text.translate(str.maketrans(changes))
    else:
        for old, new in changes.items():
            text = text.replace(old, new)
    if "\u200d" in characters:
        text = text.replace(" \u200d", " ")
    return re.sub("  +", " ", text) if "  " in text else text
