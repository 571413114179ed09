"""Dates and times of day, and whether a number before 年 is a year or a length of time."""

from voicebooth.reading.number_rules import Rules
from voicebooth.reading.number_rules.chinese.words import (
    COUNTED,
    DASH,
    END,
    HAN,
    START,
    UNCOUNTED,
    amount,
    digits,
)

_YEAR = r"(?:1[5-9]|20)\d\d"
_MONTH = "(?:1[0-2]|0?[1-9])"
_PADDED_MONTH = "(?:1[0-2]|0[1-9])"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_HOUR = r"(?:2[0-4]|[01]?\d)"
_ALONE = rf"{START}(?<![A-Za-z¥$€£=+×*])(?<!\d[-/])"
_NO_MORE = rf"{UNCOUNTED}(?![-/]\d|[A-Za-z°=+×*])"
_PART_OF_DAY = "[上中下]午|[早晚]上|凌晨|清晨|傍晚|[今明昨]晚"
_SEASON = "赛季|学年|财年|年度"
_EVENT = "奥运|[冬残]奥|亚运|世界杯|欧洲杯|[大峰年展]会|博览会|论坛|春晚|[高中]考|考研|新年|马拉松"
_HISTORY = "的?(?:悠久|漫长|灿烂|辉煌|建[城县都]|文[明化])?的?历?史(?![上性]|新[高低]|最)"
# Nobody says how long ago something was to the year, so these are lengths of time on a mere hint.
_ROUND = r"(?:\d\d00|1[0-8]50)"


def _date(year: str, month: str, day: str | None = None) -> str:
    return f"{digits(year)}年" * bool(year) + f"{int(month)}月" + (f"{int(day)}日" if day else "")


def _year_last(first: str, _: str, second: str, year: str) -> str | None:
    month, day = (second, first) if int(first) > 12 else (first, second)
    return _date(year, month, day) if int(month) <= 12 else None


def _clock(hour: str, minute: str | None, second: str | None = None) -> str:
    seconds = f"{second}秒" if second and second != "00" else ""
    minutes = f"{minute}分" if minute and minute != "00" else "零分" * bool(seconds)
    return f"{int(hour)}点{minutes}{seconds}"


def _twelve_hour(
    part: str | None, hour: str, minute: str | None, second: str | None, half: str
) -> str:
    parts = ("凌晨", "上午", "上午") if half in "aA" else ("中午", "下午", "晚上")
    usual = parts[0] if hour == "12" else parts[2] if int(hour) > 6 else parts[1]
    return (part or usual) + _clock(hour, minute, second)


def _elapsed(cue: str, hours: str | None, minutes: str, seconds: str) -> str:
    return cue + (f"{int(hours)}小时" if hours else "") + f"{int(minutes)}分{seconds}秒"


def _span(first: str, last: str) -> str | None:
    return f"{digits(first)}到{digits(last)}" if len(last) < 4 or first < last else None


DAYS: Rules = (
    (
        rf"{START}(?<![A-Za-z])([12]\d{{3}})([-/.])({_MONTH})\2({_DAY}){END}(?:[日号]|T(?=\d))?",
        lambda year, _, month, day: _date(year, month, day),
    ),
    (rf"{_ALONE}(?<![码号])({_DAY})([-/.])({_DAY})\2({_YEAR}){END}", _year_last),
    (rf"{START}({_YEAR})[-–/](\d\d|{_YEAR})(?= ?(?:{_SEASON}))", _span),
    (rf"{_ALONE}({_YEAR})/({_YEAR}){_NO_MORE}", _span),
    (r"(?<![\w.])((?:19|20)\d0)s\b(?:年代)?", lambda decade: f"{decade}年代"),
    (rf"{_ALONE}((?:19|20)\d\d)[-/.]({_PADDED_MONTH}){_NO_MORE}月?", _date),
    (rf"{_ALONE}(0[1-9])[-/.]({_YEAR}){_NO_MORE}", lambda month, year: _date(year, month)),
    (rf"{_ALONE}({_MONTH})/({_YEAR}){_NO_MORE}", lambda month, year: _date(year, month)),
    (
        rf"{_ALONE}(?<![:月])(0[1-9])[-/.](3[01]|[0-2]\d){_NO_MORE}(?![:月])[日号]?",
        lambda month, day: _date("", month, day),
    ),
    (
        rf"((?:日期|生日|截[止至]|定于|将于)[是为到于:： ]{{0,2}})({_MONTH})[/.]({_DAY}){_NO_MORE}",
        lambda cue, month, day: cue + _date("", month, day),
    ),
    (
        rf"{_ALONE}({_MONTH})/({_DAY})"
        r"(?:日|(?=放假|开学|截止|起[，至]| ?[(（]?(?:周|星期)[一二三四五六日天]| \d\d?:\d\d))",
        lambda month, day: _date("", month, day),
    ),
    (
        rf"((?:时间|日期|假期|放假)[是为:： ]{{0,2}})({_MONTH})[/.]({_DAY})"
        rf"{DASH}({_MONTH})[/.]({_DAY}){_NO_MORE}",
        lambda cue, *days: cue + _date("", *days[:2]) + "到" + _date("", *days[2:]),
    ),
    # Days that have become names.
    (
        rf"{START}({_MONTH})(?:·|\.(?=\d\d?[”\"]?(?:假期|长假|晚会|事[件变]|大?地震|{HAN}{{2}}节)))"
        rf"({_DAY}){END}",
        lambda month, day: digits(month + day),
    ),
    (rf"{START}0([1-9])(?=[月日点时])", str),
    (r"(?<=月)0(?=[1-9](?!\d))", str),
)

TIMES: Rules = (
    (
        r"((?:成绩|[用耗]时|时长|[纪记]录|跑出)[是为了:： ]{0,2})(\d\d?):([0-5]\d):([0-5]\d)(?!\d)",
        _elapsed,
    ),
    (r"((?:时长|配速|倒计时)[是为:： ]{0,2})()(\d\d?)[:']([0-5]\d)(?![\d:])\"?", _elapsed),
    (r"(?<![\d:])()()(\d\d?):([0-5]\d\.\d\d)(?!\d)", _elapsed),
    (
        rf"({_PART_OF_DAY})?(?<![\w.:])(1[0-2]|0?[1-9])(?:[:：]([0-5]\d)(?::([0-5]\d))?)?"
        r" ?([apAP])(?:\.[mM]\.?|[mM])(?!\w)",
        _twelve_hour,
    ),
    (
        rf"{START}(?<!\d[:：])({_HOUR})[:：]([0-5]\d)(?:[:：]([0-5]\d))?{END}(?![:：]\d)"
        "(?:分(?![别开钟享组手析])|点(?![击名]))?",
        _clock,
    ),
)

YEARS: Rules = (
    (
        rf"(?<=[\d][年月日号点时分秒]) ?(?:{DASH}|——) ?"
        rf"(?=\d+[年月日号点时]|[一二][零〇九]|{_PART_OF_DAY}|次日|公元)",
        lambda: "到",
    ),
    (rf"(?<=\d[年月日]) ?{DASH} ?(?=至今)", str),
    (r"(公元前?)(\d[1-9]\d|\d0[1-9])(?=年)", lambda era, year: era + digits(year)),
    (
        r"((?:距今|长达|历时|历经|树龄|寿命|半衰期|已有)[已有约近达为是了超过]{0,3})(\d{4})(?=年)",
        lambda cue, years: cue + amount(years),
    ),
    (rf"(?:(?<=有)|(?<=有着))(\d{{4}})(?=年{_HISTORY})", amount),
    (rf"{START}(?!19|20)(\d{{4}})(?=年{_HISTORY})", amount),
    (
        rf"{START}({_ROUND})"
        "(?=年(?:的?(?:历史|文[明化]|古|树龄|时[间光])|之久|[以之]?前(?!后)|[以之]?后|来))",
        amount,
    ),
    (
        "(?:(?<=[约近有])|(?<=[^到]了)|(?<=超过|跨越|延续|持续|已经|传承))"
        rf"({_ROUND})(?=年(?!\d))",
        amount,
    ),
    (rf"{START}([12]\d{{3}}) ?(?:{DASH}|[至到]) ?([12]\d{{3}}|\d\d)(?= ?年)", _span),
    (rf"{_ALONE}(?!\d\d00.\d\d00)(1\d{{3}}|20\d\d) ?(?:{DASH}|到) ?({_YEAR}){_NO_MORE}", _span),
    # 一千三百年 will do for the year too, but 一三零零年 will not do for the length of time.
    (rf"{START}(?<![于元在到至从自])(1[0-8]00)(?=年(?![\d代到至]))", amount),
    (rf"{START}(1\d{{3}}|2[01]\d\d)(?= ?年|(?:[、和与及]\d{{4}}){{1,5}}年)", digits),
    (rf"{START}(\d{{4}})(?=年\d\d?月)", digits),
    (rf"{START}([6-9]\d|[12]\d)(?=年(?:\d\d?月|出生|生人|毕业))", digits),
    (rf"{START}({_YEAR})(?= ?(?:[届级版款]|{_SEASON}|[上下]半年|[春夏秋冬]季|Q[1-4]))", digits),
    (rf"{START}(?!2000)({_YEAR})(?!{COUNTED})(?= ?{HAN}{{0,8}}(?:{_EVENT}))", digits),
    (
        "((?:你好|再见|展望|回顾|告别|迎接|[今去明]年是|©)[， ]?"
        r"|《|[(（〔\[](?=\d{4}[)）〕\]]))"
        rf"({_YEAR}){UNCOUNTED}",
        lambda cue, year: cue + digits(year),
    ),
    (rf"{START}(?<![到过满于])([5-9][05]|[01][05])(?=后(?![面来再]))", digits),
)
