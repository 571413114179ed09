"""Whether English speech has the values of its text. It shares nothing with the product's rules."""

import re
from decimal import Decimal

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_LARGE = "thousand million billion trillion quadrillion quintillion"
_MONTHS = "january february march april may june july august september october november december"
_IRREGULAR = {"one": "first", "two": "second", "three": "third", "five": "fifth"}
_IRREGULAR |= {"eight": "eighth", "nine": "ninth", "twelve": "twelfth"}
CARDINALS = {word: value for value, word in enumerate(_SMALL.split())} | {"hundred": 100}
CARDINALS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
CARDINALS |= {word: 1000**power for power, word in enumerate(_LARGE.split(), 1)}
# Ordinals, plurals and the names of parts, each of which ends its number.
LAST_WORDS = {"half": 2, "halves": 2, "quarter": 4, "quarters": 4, "oh": 0, "o": 0, "nought": 0}
for _word, _value in CARDINALS.items():
    _ordinal = _IRREGULAR.get(_word) or re.sub("y$", "ie", _word) + "th"
    LAST_WORDS |= dict.fromkeys([_ordinal, _ordinal + "s", re.sub("y$", "ie", _word) + "s"], _value)
MONTHS = {name: number for number, name in enumerate(_MONTHS.split(), 1)}
ROMAN = {"II": 2, "III": 3, "IV": 4, "VI": 6, "VII": 7, "VIII": 8, "IX": 9}
_MEASURES = "dollar|pound|euro|yen|won|yuan|(?:kilo|milli)?(?:gram|met)|mega(?:bit|byte)|celsius"


class _Words:
    """A text's words, from which numbers are taken one after another."""

    def __init__(self, text, has_seconds):
        text = re.sub(r"\b[IVX]+\b", lambda found: str(ROMAN.get(found[0], found[0])), text).lower()
        text = re.sub(r"(?<![\w.])-(?=\d)", "minus ", text).replace("o'clock", "")
        text = re.sub(r"(?<=\d)[, ](?=\d{3}\b)(?<!\d{4}.)", "", text).replace("½", " 1/2")
        text = re.sub(r"\b([ck]?m)2\b", r"square \1", text)
        text = re.sub(r"\b(?:a (?=half|quarter|third|hundred)|(?=half an? ))", "one ", text)
        text = re.sub(r"(?<=\bthe )(\w+) quarter\b", r"\1", text)
        if has_seconds:
            text = re.sub(r"\bseconds?\b", "s", text)
        found = re.findall(r"\d+(?:\.\d+){2,}|\d*\.?\d+|[a-z]+|[,;!?]|\. ", text)
        self.rest = [part for w in found for part in (w.split(".") if w.count(".") > 1 else [w])]

    def peek(self, ahead=0):
        return self.rest[ahead] if ahead < len(self.rest) else ""

    def take(self, *words):
        return self.peek() in words and bool(self.rest.pop(0))

    def whole(self):
        total, group, room, scale = 0, None, 100, 10**30
        while True:
            skip = self.peek() == "and" and group is not None and room == 100
            word = self.peek(skip)
            value = CARDINALS.get(word, LAST_WORDS.get(word))
            is_part = word.startswith(("hal", "quarter"))
            if value is None or (group is not None and (is_part or not value)):
                break
            if value == 100 and (group or 0) < 100:
                group, room = (group or 1) * 100, 100
            elif 1000 <= value < scale:
                total, group, room, scale = total + (group or 1) * value, 0, 100, value
            elif value < room:
                group, room = (group or 0) + value, 10 if value >= 20 else 0
            else:
                break
            del self.rest[: 1 + skip]
            if word in LAST_WORDS:
                break
        return None if group is None else total + group

    def number(self):
        if re.fullmatch(r"\d*\.?\d+", self.peek()):
            value = Decimal(self.rest.pop(0))
        else:
            value, decimals = self.whole(), ""
            if self.peek() == "point" and self.peek(1) in CARDINALS | LAST_WORDS:
                self.take("point")
                while CARDINALS.get(self.peek(), 0 if self.peek() in ("oh", "o") else 10) < 10:
                    decimals += str(CARDINALS.get(self.rest.pop(0), 0))
                value = Decimal(f"{value or 0}.{decimals}")
        if value is not None and CARDINALS.get(self.peek(), 0) >= 1000:
            value *= CARDINALS[self.rest.pop(0)]
        return value


def values(text, has_seconds=False):
    """The numbers of a text, whether in words or digits, and its months by name."""
    words, found, sign, is_money = _Words(text, has_seconds), [], 1, False
    while words.rest:
        if words.take("minus", "negative"):
            sign = -1
        elif (value := words.number()) is None:
            word = words.rest.pop(0)
            found += [word] if word in MONTHS else []
            is_money = is_money and word in ("and", ",")
        else:
            if words.take("cent", "cents", "penny", "pence"):
                units = found.pop() if is_money else 0
                value, sign = Decimal(value) / 100 + abs(units), -1 if units < 0 else sign
            found.append(sign * Decimal(value))
            sign, is_money = 1, words.take("dollar", "dollars", "pound", "pounds", "euro", "euros")
    return found


def _agree(said, meant):
    """A whole number may be said in pieces, as a year or a code is."""
    if not said or not meant:
        return said == meant
    if said[0] == meant[0] and _agree(said[1:], meant[1:]):
        return True
    joined = ""
    for count, piece in enumerate(said, 1):
        if isinstance(piece, str) or piece < 0 or piece != int(piece):
            return False
        joined += str(int(piece))
        if int(joined) == meant[0] and _agree(said[count:], meant[1:]):
            return True
    return False


def _either_order(meant):
    """A day may come before or after its month, and a year in pieces may be said whole."""
    yield meant
    if len(meant) > 1 and (meant[0] in MONTHS or meant[1] in MONTHS):
        date = [meant[1], meant[0], *meant[2:]]
        yield date
        if len(meant) == 4:
            yield from ([*form[:2], form[2] * 100 + form[3]] for form in (meant, date))


def _measures(text):
    return set(re.findall(rf"\b(?:{_MEASURES})", text.lower()))


def same_value(written, spoken, theirs):
    """Whether `spoken` has the numbers of `written` or of one of `theirs`, and no other measure.

    Digits that are left count as their value: `unread` is the check that finds those.
    """
    has_seconds = bool(re.search(r"\d:\d|[\d/ ]s\b|bps", written))
    said = values(spoken, has_seconds)
    if any(" - " in form for form in theirs):
        said = said[:1] + [value if value in MONTHS else abs(value) for value in said[1:]]
    as_written = values(written)
    in_numbers = [Decimal(MONTHS[value]) if value in MONTHS else value for value in said]
    pairs = [(said, meant) for t in theirs for meant in _either_order(values(t, has_seconds))]
    if not re.search(r"\d ?[kmbKMB]\b|[A-Za-z]{3}\W{1,2}\d|\d\w* [A-Za-z]{3}\b", written):
        pairs.append((in_numbers, as_written))
    if ":" in written:
        pairs.append((said, values(written.replace(":00", "00", 1))))
        pairs += [([v for v in a if v], [v for v in b if v]) for a, b in pairs]
    named = _measures(" ".join(theirs))
    is_same_measure = not named or _measures(spoken) <= named
    return is_same_measure and any(_agree(*pair) for pair in pairs)
