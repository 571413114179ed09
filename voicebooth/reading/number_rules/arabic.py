"""Modern Standard Arabic numbers, in the nominative. Gender is guessed from the noun's ending."""

import re

from num2words import num2words

from voicebooth.reading.number_rules import NUMBER, Rules, apply, is_code
from voicebooth.reading.number_rules.glyphs import plain_digits, without_symbols

_MONTHS = "يناير فبراير مارس أبريل مايو يونيو يوليو أغسطس سبتمبر أكتوبر نوفمبر ديسمبر"
_ORDINALS = "الحادي الثاني الثالث الرابع الخامس السادس السابع الثامن التاسع العاشر"
_PARTS = "نصف ثلث ربع خمس سدس سبع ثمن تسع عشر"
# Each noun is a singular, and the plural that follows three to ten.
_SCALES = ("ألف آلاف", "مليون ملايين", "مليار مليارات", "تريليون تريليونات")
_MONEY = {
    "$": "دولار دولارات",
    "€": "يورو يورو",
    "£": "جنيه جنيهات",
    "¥": "ين ينات",
    "﷼": "ريال ريالات",
    "ر.س": "ريال ريالات",
    "د.إ": "درهم دراهم",
    "د.ك": "دينار دنانير",
    "ج.م": "جنيه جنيهات",
}
_UNITS = {
    **dict.fromkeys(("km", "كم"), "كيلومتر كيلومترات"),
    **dict.fromkeys(("cm", "سم"), "سنتيمتر سنتيمترات"),
    **dict.fromkeys(("mm", "مم", "ملم"), "مليمتر مليمترات"),
    **dict.fromkeys(("kg", "كغ", "كجم", "كغم"), "كيلوغرام كيلوغرامات"),
    **dict.fromkeys(("g", "غ", "جم"), "غرام غرامات"),
    **dict.fromkeys(("mg", "ملغ"), "مليغرام مليغرامات"),
    **dict.fromkeys(("ml", "مل"), "مليلتر مليلترات"),
    "m": "متر أمتار",
    "L": "لتر لترات",
    "MB": "ميغابايت ميغابايت",
    "GB": "غيغابايت غيغابايت",
    "°": "درجة درجات",
}
_SIGNS = {sign: noun.split()[0] for sign, noun in _MONEY.items() if len(sign) == 1} | {
    "%": "بالمئة",
    "‰": "بالألف",
    "°": "درجة",
    "&": "و",
    "@": "آت",
    "+": "زائد",
    "−": "ناقص",
    "±": "زائد أو ناقص",
    "×": "في",
    "÷": "على",
    "=": "يساوي",
    "≈": "تقريباً",
    "<": "أصغر من",
    ">": "أكبر من",
    "√": "جذر",
    "§": "المادة",
}
_MASCULINE_IN_AT = "(?:دولار|مليار|مطار|قرار|قطار|تر|غرام|جنيه|ريال|ليون|^ين|اجتماع|موضوع)ات$"
_TO_ASCII = str.maketrans({"٫": ".", "٬": ",", "٪": "%", "℃": "°C", "℉": "°F"})
_NUMBER = rf"(?<!\d)(?!(?<=\d,)\d{{3}}){NUMBER}"
_LETTER = "[A-Za-zء-ي]"
_MONTH, _DAY = r"(1[0-2]|0?[1-9])", r"(3[01]|[12]\d|0?[1-9])"


def spell(text: str) -> str:
    text = plain_digits(text.translate(_TO_ASCII))
    if not re.search(r"\d", text) and without_symbols(text) == text:
        return text
    spoken = without_symbols(apply(_RULES, text, flags=re.ASCII))
    return re.sub(r"(?<=\S)  +(?=\S)", " ", spoken)


def _below_thousand(value: int) -> str:
    # Alone, the library gives 200 in the form that must have a noun after it.
    return "مئتان" if value == 200 else str(num2words(value, lang="ar")).replace(" و ", " و")


def _cardinal(value: int) -> str:
    """Thousands are joined here, because the library says a hundred and a million for 101,000."""
    groups = [int(group) for group in f"{value:,}".split(",")][::-1]
    said = [_below_thousand(groups[0])] if groups[0] or not value else []
    for count, scale in zip(groups[1:], _SCALES, strict=False):
        one, few = scale.split()
        hundreds, rest = count // 100 * 100, count % 100
        if rest in (1, 2):
            said.append(one + "ان" * (rest == 2))
            count, rest = hundreds, 0
        if count:
            words = "مئتا" if count == 200 else _below_thousand(count)
            said.append(f"{words} {few if 3 <= rest <= 10 else one}")
    return " و".join(reversed(said))


def _feminine(words: str) -> str:
    words = re.sub("أحد عشر$", "إحدى عشر", re.sub("اثنا(?= عشر$|ن(?: و\\w+ون)?$)", "اثنتا", words))
    words = re.sub(r"واحد(?= و\w+ون$)", "إحدى", re.sub("واحد$", "واحدة", words))
    words = re.sub(r"(?<!مائ)(?<!واحد)ة(?=(?: عشر| و\w+ون)?$)", "", words)
    return re.sub(r"(?<= )عشر$", "عشرة", words)


def _digits(text: str) -> str:
    groups = (" ".join(_below_thousand(int(d)) for d in run) for run in re.findall(r"\d+", text))
    return "، ".join(groups)


def _number(written: str, noun: str | None = None) -> str:
    whole, _, places = written.replace(",", "").partition(".")
    said = _digits(whole) if is_code(whole) else _cardinal(int(whole))
    if places:
        return f"{said} فاصلة {_digits(places) if len(places) > 2 else _number(places)}"
    if not noun or noun.startswith("ال") or is_code(whole):
        return said
    if 3 <= int(whole) % 100 <= 10:
        is_feminine = noun.endswith("ات") and not re.search(_MASCULINE_IN_AT, noun)
        is_feminine = is_feminine or noun in ("دقائق", "ثوان", "نقاط", "سنين", "دول", "غرف", "مدن")
    else:
        is_feminine = noun.endswith("ة") and not re.fullmatch(r"(?:19|20)\d\d", written)
    return _feminine(said) if is_feminine else said


def _counted(amount: str, noun: str) -> str:
    one, few = noun.split()
    if amount == "1":
        return f"{one} واحد" + "ة" * one.endswith("ة")
    if amount == "2" and one != few:
        return re.sub("ة$", "ت", one) + "ان"
    return f"{amount} {few if re.fullmatch(r'(?:[0-9,]*0)?[3-9]|[0-9,]*10', amount) else one}"


def _money(sign: str, amount: str, scale: str | None = None) -> str:
    if scale:
        return f"{amount}{scale} {_MONEY[sign].split()[0]}"
    return _counted(amount.removesuffix(".00"), _MONEY[sign])


def _measure(amount: str, unit: str, detail: str | None) -> str:
    details = {"2": "مربع", "3": "مكعب", "C": "مئوية", "م": "مئوية", "F": "فهرنهايت"}
    said = _counted(amount, _UNITS[unit])
    return f"{said} {details.get(detail.lstrip('^ '), 'في الساعة')}" if detail else said


def _ordinal(value: int, ending: str = "") -> str:
    """From 1 to 31. `ending` makes it feminine."""
    if value in (1, 20, 30):
        return ("الواحدة" if ending else "الأول") if value == 1 else f"ال{_cardinal(value)}"
    said = _ORDINALS.split()[(value - 1) % 10] + ending
    if value > 20:
        return f"{said} وال{_cardinal(value // 10 * 10)}"
    return f"{said} عشر{ending}" if value > 10 else said


def _date(day: str, month: str, year: str) -> str:
    return f"{_ordinal(int(day))} من {_MONTHS.split()[int(month) - 1]} {_cardinal(int(year))}"


def _clock(hour: str, minute: str, second: str | None, half_day: str | None) -> str:
    said = [_ordinal(int(hour) or 12, "ة")]
    for count, noun in ((minute, "دقيقة دقائق"), (second, "ثانية ثوان")):
        if count and int(count):
            said.append(_counted(str(int(count)), noun))
    part = "ليلاً" if int(hour) == 0 else None
    if half_day:
        part = "صباحاً" if half_day[0] in "صaA" else "مساءً"
    return " و".join(said) + (f" {part}" if part else "")


def _fraction(top: str, bottom: str) -> str:
    if top == "1" and re.fullmatch("[2-9]|10", bottom):
        return _PARTS.split()[int(bottom) - 2]
    return f"{top} على {bottom}"


_SIGN = "|".join(map(re.escape, _MONEY))
_SCALE = rf"( (?:{'|'.join(' '.join(_SCALES).split())})(?!{_LETTER}))?"
_RULES: Rules = (
    (rf"(?<![\d.]){_DAY}[/.-]{_MONTH}[/.-](19\d\d|20\d\d)(?!\d)", _date),
    (rf"(?<![\d.])(19\d\d|20\d\d)[/.-]{_MONTH}[/.-]{_DAY}(?!\d)", lambda y, m, d: _date(d, m, y)),
    (r"(?<![\d/])(\d+(?:/\d+){2,})", lambda date: date.replace("/", "، ")),
    (r"(?<=\d:\d\d) ?[-–] ?(?=\d)", lambda: " إلى "),
    (
        r"(?<![\d:])(2[0-4]|[01]?\d):([0-5]\d)(?::([0-5]\d))?(?!\d)"
        rf"(?: ?(ص|م|[aApP][mM])(?!{_LETTER}))?",
        _clock,
    ),
    (r"(?<=الساعة )(1[0-2]|[1-9])(?![\d.,])", lambda hour: _ordinal(int(hour), "ة")),
    (r"(?<=\d):(?=\d)", lambda: " إلى "),
    (
        r"(?<![\d.,])((?:\+\d|0)(?:[ -]?\d){7,14}|\d{3}-\d{3}-\d{4})(?!\d)",
        lambda n: "+" * (n[0] == "+") + _digits(n),
    ),
    (r"(?<![\d.,])([1-9]\d{0,2}(?:\.\d{3}){2,})(?!\.?\d)", lambda n: n.replace(".", ",")),
    (r"(?<![\d.])(\d+(?:\.\d+){2,})", lambda version: version.replace(".", " نقطة ")),
    (r"(?<![\d,])(\d+,\d\d?)(?![\d,])", lambda decimal: decimal.replace(",", ".")),
    (r"(?<![\d,])([1-9]\d{0,2}(?: 000)+)(?!\d)", lambda n: n.replace(" ", ",")),
    (r"(?<=\d) ?- ?(?=\d[\d +*×÷-]{0,20}=)", lambda: " ناقص "),
    (r"(?<=[\d%]) ?[-–~] ?(?=\d)", lambda: " إلى "),
    (rf"(?<![\d-])(?<!{_LETTER})[-−](?=\d)", lambda: "سالب "),
    (rf"(?<!\d)%({_NUMBER})", lambda amount: f"{amount}%"),
    (rf"({_NUMBER}){_SCALE} ?({_SIGN})(?!\d)", lambda n, scale, sign: _money(sign, n, scale)),
    (rf"({_SIGN}) ?({_NUMBER}){_SCALE}", _money),
    (
        r"(?<!\d)((?:1\d|20)\d\d) ?(م|هـ)(?![ء-ي^])",
        lambda y, era: f"{_number(y)} {'ميلادية' if era == 'م' else 'هجرية'}",
    ),
    (r"(?<=\d) ?م(?=\^?[23](?!\d))", lambda: " m"),
    (
        rf"({_NUMBER}) ?({'|'.join(_UNITS)})"
        rf"((?<!°)\^?[23]|(?<=°) ?[CFم]|/(?:h|ساعة|س))?(?!{_LETTER})",
        _measure,
    ),
    (r"(?<![\d.])(\d+)/(\d+)", _fraction),
    (r"\^(?=[-−]?\d)", lambda: " أس "),
    (r"(?<=\d) ?[*x] ?(?=\d)", lambda: " في "),
    (r"#(?=\d)", lambda: "رقم "),
    (
        rf"((?<!{_LETTER})و)?({NUMBER})(?=(?: ({_LETTER}+))?)",
        lambda joint, n, noun: (joint or "") + _number(n, noun),
    ),
    (rf"<({_LETTER}[^<>\n]{{0,80}})(?<! )>", lambda inside: f"({inside})"),
    (
        rf" ?({'|'.join(map(re.escape, _SIGNS))})(?=([^\s.,،؛؟!)])?)",
        lambda sign, after: f" {_SIGNS[sign]}" + " " * bool(after),
    ),
)
