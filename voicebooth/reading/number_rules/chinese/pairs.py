"""Two numbers with a mark between them: a score, a ratio, a range or a part of a name."""

import re

from voicebooth.reading.number_rules import Rules
from voicebooth.reading.number_rules.chinese.tables import TEAMS
from voicebooth.reading.number_rules.chinese.words import (
    COUNTED,
    DASH,
    END,
    HAN,
    NUMBER,
    START,
    UNCOUNTED,
    amount,
    digits,
)

_BEFORE_SCORE = (
    "(?:比分|[战打踢][成至]|战绩|[大完险惜惨][胜败]|爆冷|[首次末]局|第.局|决胜[局盘]|(?<![可所])以)"
    "(?:定格|锁定|改写|扳|追|[是为在成至到了:： ]){0,3}"
)
_AFTER_SCORE = (
    "[大完险小获取战力惜惨告]?[胜负败](?![责利])|不敌|击败|[战逼踢]平|领先|落后|拿下|绝杀|逆转|横扫"
    "|淘汰|力克|输给|[赢输]了|夺冠|晋级|的比分"
)
_BEFORE_RATIO = "(?:比例尺?|比[值率]|[配宽高水]比|赔率)[是为约按照达:： ]{0,3}"
_AFTER_RATIO = "的?(?:比例|稀释|混合|兑|配比|模型|复刻|还原)"
_SCORE = r"\d{1,3} ?[-–—:：] ?\d{1,3}"
_RATIO = rf"{NUMBER}(?:[:：]{NUMBER}){{1,4}}"
_HIGHEST_SCORE = 200


def _against(cue: str, numbers: str) -> str:
    return cue + re.sub(r"\d+(?:\.\d+)?", _amount, re.sub(" ?[-–—:：/] ?", "比", numbers))


def _amount(number: re.Match[str]) -> str:
    return amount(number[0])


def _bare(first: str, last: str) -> str | None:
    """Ranges rise, so two numbers that do not are something else."""
    if int(first) < int(last):
        return None
    return amount(first) + ("比" if int(first) < _HIGHEST_SCORE else "杠") + amount(last)


def _parts(cue: str, numbers: str) -> str:
    return cue + "杠".join(map(amount, numbers.split("-")))


SCORES: Rules = (
    (
        rf"({_BEFORE_SCORE})({_SCORE}(?:[、，和]{_SCORE}){{0,6}})"
        rf"(?:{UNCOUNTED}|(?=分[，。]))(?![:：-]\d|[A-Za-z°]|为| ?[-~] ?\d)",
        _against,
    ),
    (rf"((?:{TEAMS}) ?)(\d\d?-\d\d?){UNCOUNTED}(?!日(?!本)|[-月号折楼级线期A-Za-z°])", _against),
    (rf"(){START}(?<![:：午晚上])({_SCORE})(?= ?(?:{_AFTER_SCORE}))", _against),
    (rf"({_BEFORE_RATIO})({_RATIO})", _against),
    (rf"(){START}({_RATIO})(?= ?(?:{_AFTER_RATIO}))", _against),
    (rf"(){START}(?<![\d]/)(([1-9])/\3){UNCOUNTED}(?![/=])", lambda c, pair, _: _against(c, pair)),
)

RANGES: Rules = (
    (
        rf"{START}([3-5](?:-[1-5]){{2,3}})(?=的?阵[型形容])",
        lambda rows: digits(rows.replace("-", "")),
    ),
    (r"(?<=满)(\d+元?)-(?=\d)", lambda spent: f"{spent}减"),
    (r"((?:[图表式]|附件|编号) ?)(\d+(?:-\d+)+)" + UNCOUNTED, _parts),
    # In a sum, a dash is a minus.
    (r"(?<=[\w)]) ?- ?(?=[\w(][\w.+*/×÷^() -]{0,30}[=≈])", lambda: "减"),
    (rf"(){START}(\d+(?:-\d+){{2,}})", _parts),
    (rf"{START}(?<!\d[,/])(\d{{1,6}})[-–](\d{{1,6}}){UNCOUNTED}(?![A-Za-z折楼级])", _bare),
    (rf"(?<=[\d%‰]) ?(?:{DASH}|——) ?(?=[-+]?\d|零下)", lambda: "到"),
    (
        rf"(?<=\d)({HAN}{{1,6}}) ?{DASH} ?(?=(?:-|零下)?{NUMBER}[万亿]?\1)",
        lambda unit: f"{unit}到",
    ),
    (rf"(?<=\d)({HAN}{{1,6}}) ?~ ?(?=-?\d|零下)", lambda unit: f"{unit}到"),
    (rf"(?<=\d[千万亿]) ?{DASH} ?(?={NUMBER}{COUNTED})", lambda: "到"),
    (rf"(){START}({NUMBER}(?:[:：∶]{NUMBER})+){END}(?!{COUNTED})", _against),
)
