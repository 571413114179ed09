"""Whether a Chinese reading has the right numbers, whatever its wording.

It compares values and their order. It cannot tell 二零二七 from 两千零二十七, or 比 from 到.
"""

import re
import unicodedata
from fractions import Fraction

DIGITS = {**{word: n for n, word in enumerate("零一二三四五六七八九")}, "〇": 0, "幺": 1, "两": 2}
PLACES = {"十": 10, "百": 100, "千": 1000}
DIGIT = f"[{''.join(DIGITS)}]"
WHOLE = f"[{''.join(DIGITS)}十百千万亿]+"
# In 五点零二分 and 五点三十, 点 is the hour and not a decimal point.
WORDS = rf"{WHOLE}(?:[点.]{DIGIT}++(?![十分])[万亿]*)?"
FIGURES = r"[0-9]+(?:\.[0-9]+)?[万亿]*"
VALUE = re.compile(
    rf"(?P<minus>(?<!正)负|零下|(?<![0-9A-Za-z{''.join(DIGITS)}十])-)?"
    rf"(?:(?P<under>{WHOLE})分之(?P<inner_minus>负)?)?(?P<number>{FIGURES}|{WORDS})(?P<percent>%)?"
    rf"(?:[元块](?P<tenths>{DIGIT})[角毛]?(?:(?P<hundredths>{DIGIT})分?)?)?"
)
# Words that have a numeral in them, and minutes that need not be said.
NO_VALUE = re.compile("百分点|千[克米瓦卡]|(?<=点)零+分")


def same_value(written, spoken, theirs):
    # Pauses may break up a telephone number.
    heard = values(spoken), values(re.sub(r"[\s,，]", "", spoken))
    return any(values(form) in heard for form in [*theirs, written])


def values(text):
    text = NO_VALUE.sub(" ", unicodedata.normalize("NFKC", re.sub("[²³]", " ", text)))
    return [value(found) for found in VALUE.finditer(text.replace("点半", "点三十"))]


def value(found):
    result = number(found["number"])
    result += Fraction(DIGITS.get(found["tenths"], 0), 10)
    result += Fraction(DIGITS.get(found["hundredths"], 0), 100)
    under = number(found["under"]) if found["under"] else 100 if found["percent"] else 1
    sign = -1 if found["minus"] or found["inner_minus"] else 1
    return sign * result / under if under else None


def number(words):
    for name, size in (("亿", 10**8), ("万", 10**4)):
        high, found, low = words.rpartition(name)
        if found:
            return (number(high) if high else 1) * size + rest(low, size)
    if words.isascii():
        return Fraction(words)
    whole, *decimals = re.split("[点.]", words)
    if decimals:
        return number(whole) + number(decimals[0]) / 10 ** len(decimals[0])
    for name, size in reversed(PLACES.items()):
        high, found, low = words.partition(name)
        if found:
            return (number(high) if high else 1) * size + rest(low, size)
    return Fraction("".join(str(DIGITS[word]) for word in words))


def rest(words, size):
    """What follows a place. A lone digit fills the next one: 一百五 is 150."""
    if not words:
        return 0
    return Fraction(DIGITS[words] * size, 10) if words in DIGITS else number(words)
