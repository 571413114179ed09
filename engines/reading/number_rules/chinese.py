"""Chinese numbers: amounts, money, dates, times, telephone numbers and measures."""

from cn2an import an2cn

from engines.reading.number_rules import NUMBER, Rules, apply, is_code

_MONEY = {"¥": "元", "$": "美元", "€": "欧元", "£": "英镑"}
_UNITS = {"°C": "摄氏度", "℃": "摄氏度", "°": "度", "km": "公里", "kg": "千克", "cm": "厘米"}
# Before these, two is 两.
_COUNTED = "(?!年级)[个位只本次天周岁点件张条种名辆台杯块元万亿千倍人年]|小时|分钟|公里"


def _digits(text: str) -> str:
    return "".join(an2cn(digit) for digit in text if digit.isdigit())


def _number(text: str) -> str:
    whole, _, fraction = text.replace(",", "").partition(".")
    said = _digits(whole) if is_code(whole) else str(an2cn(whole))
    return f"{said}点{_digits(fraction)}" if fraction else said


def _time(hour: str, minute: str) -> str:
    minutes = "" if minute == "00" else f"{_number(minute)}分"
    return f"{int(hour)}点{minutes}"


def _phone(number: str) -> str:
    return _digits(number).replace("一", "幺")


_RULES: Rules = (
    (
        r"(?<!\d)(\d{4})[-/.](0?[1-9]|1[0-2])[-/.]([0-3]?\d)(?!\d)",
        lambda year, month, day: f"{year}年{month}月{day}日",
    ),
    (r"(?<![\d.])([12]\d{3})(?=(?:[-–~～至到]\d{4})?年)", _digits),
    (r"(?<![\d.])0(\d)(?=[月日号点])", _number),
    (r"(?<![\d.])(1[3-9]\d[ -]?\d{4}[ -]?\d{4}|0\d{2,3}-\d{7,8}|400-\d{3}-\d{4})(?!\d)", _phone),
    (r"(?<![\d:])(2[0-4]|[01]?\d)[:：]([0-5]\d)(?!\d)", _time),
    (r"(?<=[\d%零一二三四五六七八九])[-–~～](?=\d)", lambda: "到"),
    (r"(?<![A-Za-z\d])[-−](?=\d)", lambda: "负"),
    (
        rf"([¥$€£]) ?({NUMBER})([万亿]*)(?:美元|欧元|英镑|元)?",
        lambda sign, amount, scale: amount + scale + _MONEY[sign],
    ),
    (rf"(?<![\d.])({NUMBER}) ?%", lambda amount: f"百分之{_number(amount)}"),
    (rf"(?<=\d) ?({'|'.join(_UNITS)})(?![A-Za-z])", _UNITS.__getitem__),
    (r"(?<![\d.])(\d+)/(\d+)", lambda top, bottom: f"{_number(bottom)}分之{_number(top)}"),
    (rf"(?<![\d.,第])2(?= ?(?:{_COUNTED}))", lambda: "两"),
    (f"({NUMBER})", _number),
)


def spell(text: str) -> str:
    return apply(_RULES, text, space="")
