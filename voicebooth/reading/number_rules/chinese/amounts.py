"""Money, measures, shares and fractions, and the choice between 两 and 二."""

import re

from voicebooth.reading.number_rules import Rules, any_of
from voicebooth.reading.number_rules.chinese.tables import (
    COUNTERS,
    CURRENCIES,
    SHARES,
    TWO_COUNTERS,
    UNITS,
)
from voicebooth.reading.number_rules.chinese.words import (
    DASH,
    END,
    HAN,
    NUMBER,
    START,
    amount,
    digits,
)

_CURRENCY = any_of(CURRENCIES)
_UNIT = rf"({any_of(UNITS)})(?:\^([23])|(?<=m)([23]))?(?![A-Za-z])"
_SCALES = {"k": "千", "K": "千", "w": "万", "W": "万", "M": "百万", "B": "十亿"}
_POWERS = {None: "", "2": "平方", "3": "立方"}
_COMPASS = {"N": "北纬", "S": "南纬", "E": "东经", "W": "西经"}
_SHARE = f"[{''.join(SHARES)}]"


def _money(sign: str, minus: str, number: str, letter: str | None, scale: str, name: str) -> str:
    if letter:
        number = _scaled(number, letter)
    return minus + number + scale + (CURRENCIES[sign] if name in ("", "元") else name)


def _scaled(number: str, letter: str) -> str:
    """Chinese counts in ten thousands, so 15k cannot be read as fifteen thousands."""
    if letter in "wW" or not re.fullmatch(r"\d{1,4}(\.\d{1,3})?", number):
        return number + _SCALES[letter]
    return str(round(float(number) * {"k": 1e3, "m": 1e6, "b": 1e9}[letter.lower()]))


def _unit(symbol: str, raised: str | None, level: str | None) -> str:
    return _POWERS[raised or level] + UNITS[symbol]


def _angle(
    named: str | None, degrees: str, minutes: str | None, seconds: str | None, side: str | None
) -> str:
    parts = ((degrees, "度"), (minutes, "分"), (seconds, "秒"))
    return (named or _COMPASS.get(side or "", "")) + "".join(n + unit for n, unit in parts if n)


def _shares(first: str | None, last: str, sign: str) -> str:
    return "到".join(SHARES[sign] + amount(number) for number in (first, last) if number)


def _fraction(whole: str | None, top: str, bottom: str) -> str:
    return (f"{whole}又" if whole else "") + f"{amount(bottom)}分之{amount(top)}"


def _ordinal(cue: str, numbers: str) -> str:
    return cue + re.sub(r"\d+", lambda number: amount(number[0]), numbers)


MEASURES: Rules = (
    (
        rf"{START}(?<!\d )(\d{{1,3}}(?: \d{{3}}){{1,4}}|\d{{1,3}}，0\d\d)(?={COUNTERS})",
        lambda number: re.sub("[ ，]", ",", number),
    ),
    (
        rf"(?<![A-Za-z](?=[A-Z]))({_CURRENCY}) ?(-?)({NUMBER}(?:{DASH}{NUMBER})?)"
        r"(?:([kKwWMB])(?![A-Za-z]))?([多余]?[千百]?[万亿]{0,2})"
        "((?:[美欧日港韩澳加]?元|英镑|块钱?)?)",
        _money,
    ),
    (rf"(?<=[\d万亿]) ?({_CURRENCY})(?![A-Za-z])", CURRENCIES.__getitem__),
    (
        rf"([东西]经|[南北]纬)?{START}({NUMBER})°"
        r"(?: ?(\d\d?)['′](?: ?(\d\d?(?:\.\d+)?)[\"″])?)?(?: ?([NSEW])\b)?"
        "(?! ?[CF])",
        _angle,
    ),
    (r"(?<=\d)° (?=[CF]\b)", lambda: "°"),
    (r"(?<![\w.])(\d(?:\.\d{1,9})?)[eE]\+?(-?\d\d?)\b", lambda n, power: f"{n}×10^{power}"),
    (r"(?<=\d)″", lambda: "英寸"),
    # A small w is usually 万 and a capital one watts, but people mix them up.
    (r"(?<=\d)w(?=的?(?:快充|充电|灯|功率|电))", lambda: "瓦"),
    (r"(功率[是为约达]?\d+)w\b", lambda power: f"{power}瓦"),
    (r"(?<=\d)(?:w(?![A-Za-z])|W(?=\+|粉丝|[元人]|播放))", lambda: "万"),
    (r"((?:[年月]薪|粉丝|存款|预算|首付|售价)[是为约有]?[\d.~-]{1,9})W\b", lambda n: f"{n}万"),
    (r"(?<=[2-6])g(?=网|手机|信号|基站|时代|套餐|流量)", lambda: "G"),
    (rf"((?:电流[是为约]?|\dV ?/?){NUMBER}) ?A\b", lambda current: f"{current}安"),
    (r"(?<=\dV)(?=\d[\d.]{0,3}安)", lambda: " "),
    (r"(?<=\d) ?[xX*] ?(?=\d)(?<!\b0x)", lambda: "×"),
    (r"(?<=\dcm|\dmm)[xX*](?=\d)", lambda: "×"),
    (
        rf"(?<![\w.])(?<!iPhone )({NUMBER}[万亿]?) ?{_UNIT}(?!\d)",
        lambda number, *unit: number + _unit(*unit),
    ),
    (
        rf"(?<=\d)( ?(?:{HAN}{{1,6}}|[KMGT]B))/{_UNIT}",
        lambda measure, *unit: f"{measure}每{_unit(*unit)}",
    ),
    (
        rf"(?<=\d)( ?{HAN}{{1,6}})/每?(?=[月日]|{COUNTERS})",
        lambda measure: f"{measure}每",
    ),
    (r"(?<=[升时克卡焦])/(?=100[公克毫])", lambda: "每"),
    (
        rf"(?<![\w%度])(?:零下)?[-−](?={NUMBER}(?: ?[-~到至] ?-?{NUMBER})?(?:摄氏|华氏)?度)",
        lambda: "零下",
    ),
)

NUMBERS: Rules = (
    (rf"{START}(?:({NUMBER})[到至])?({NUMBER}) ?({_SHARE})", _shares),
    (
        rf"{START}(\d{{2,3}})/(\d{{2,3}})(?=毫米汞柱)|(?<=血压)([是为]?\d{{2,3}})/",
        lambda high, low, alone: f"{alone}，" if alone else f"{high}，{low}",
    ),
    (
        rf"((?:评分|得分|打分)[是为:： ]{{0,2}}{NUMBER})/(5|10|100){END}",
        lambda score, most: f"{score}，满分{most}",
    ),
    (r"(?<=\d秒)(\d\d)(?!\d)", digits),
    (r"(?<=第)(\d+)/(\d+)([页集步题])", lambda at, of, unit: f"{at}{unit}，共{of}{unit}"),
    (rf"{START}(7/24|24/7){END}", lambda _: "7乘24"),
    (rf"{START}(\d+(?:/\d+){{2,}})", lambda numbers: numbers.replace("/", "、")),
    (rf"{START}(?:(\d) (?=\d/\d(?!\d)))?({NUMBER}) ?/ ?({NUMBER})", _fraction),
    (rf"{START}([1-9][1-9])(?=折)", digits),
    (rf"(第 ?|地下(?=2层))(2|\d+[到至、和]2){END}(?![万千亿])", _ordinal),
    (
        rf"{START}(?<![A-Za-z])2(?=(?:[到至]\d\d?)? ?(?:{TWO_COUNTERS}|安))"
        "(?!分之|年级|进制)",
        lambda: "两",
    ),
    (r"(?<![\w.\u4e00-\u9fff])\.(?=\d)", lambda: "0."),
    (f"({NUMBER})", amount),
)
