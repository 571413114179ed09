"""Japanese numbers in kanji, which the model reads with the counter that follows them."""

import re

from num2words import num2words

from voicebooth.reading.number_rules import NUMBER, Rules, apply
from voicebooth.reading.number_rules.glyphs import plain_digits, without_symbols

_LONGEST_AMOUNT_DIGITS = 16
_DIGITS = ("ゼロ", *"一二三四五六七八九")
_MONEY = {"¥": "円", "$": "ドル", "€": "ユーロ", "£": "ポンド", "₩": "ウォン"}
_UNITS = (
    {"km": "キロメートル", "m": "メートル", "cm": "センチメートル", "mm": "ミリメートル"}
    | {"kg": "キログラム", "g": "グラム", "mg": "ミリグラム", "t": "トン", "cc": "シーシー"}
    | {"L": "リットル", "l": "リットル", "mL": "ミリリットル", "ml": "ミリリットル"}
    | {"KB": "キロバイト", "MB": "メガバイト", "GB": "ギガバイト", "TB": "テラバイト"}
    | {"Hz": "ヘルツ", "kHz": "キロヘルツ", "MHz": "メガヘルツ", "GHz": "ギガヘルツ"}
    | {"W": "ワット", "kW": "キロワット", "kWh": "キロワット時", "V": "ボルト", "dB": "デシベル"}
    | {"kcal": "キロカロリー", "ha": "ヘクタール", "hPa": "ヘクトパスカル", "ms": "ミリ秒"}
)
_SIGNS = (
    _MONEY
    | {"%": "パーセント", "‰": "パーミル", "°C": "度", "°": "度", "&": "アンド", "@": "アット"}
    | {"+": "プラス", "−": "マイナス", "±": "プラスマイナス", "×": "かける", "÷": "割る"}
    | {"=": "イコール", "≠": "ノットイコール", "≒": "約", "≈": "約", "√": "ルート", "∞": "無限大"}
    | {"〒": "郵便番号", "§": "セクション", "№": "ナンバー"}
)
_WIDE = str.maketrans(
    {"℃": "°C", "℉": "°F", "㎞": "km", "㎝": "cm", "㎜": "mm", "㎏": "kg", "㎎": "mg"}
    | {"㎡": "m2", "㎥": "m3", "㎢": "km2", "ℓ": "L", "㈱": "株式会社"}
    | dict(zip("＄￥￡％＆＠＋＝／＃＊－＜＞～〜", "$¥£%&@+=/#*-<>~~", strict=True))
)
_NUMBER = rf"(?<!\d)(?!(?<=\d,)\d{{3}}){NUMBER}"
_MONTH, _DAY = r"(1[0-2]|0?[1-9])", r"(3[01]|[12]\d|0?[1-9])"


def spell(text: str) -> str:
    text = plain_digits(text.translate(_WIDE))
    if not re.search(r"\d", text) and without_symbols(text) == text:
        return text
    return without_symbols(apply(_RULES, text, space="", flags=re.ASCII))


def _digits(text: str) -> str:
    return "の".join("".join(_DIGITS[int(d)] for d in group) for group in re.findall(r"\d+", text))


def _number(written: str) -> str:
    whole, _, places = written.replace(",", "").partition(".")
    if len(whole) > _LONGEST_AMOUNT_DIGITS or (whole[0] == "0" and whole != "0") or written == "0":
        said = _digits(whole)
    else:
        # The library has 一万千 and 千万, where people say 一万一千 and 一千万.
        said = re.sub("(?<=[万億兆])千|^千(?=[万億兆])", "一千", num2words(int(whole), lang="ja"))
    return f"{said}点{_digits(places)}" if places else said


def _clock(hour: str, minute: str, second: str | None) -> str:
    said = f"{int(hour) or '零'}時" + f"{int(minute)}分" * (minute != "00")
    return said + (f"{int(second)}秒" if second and second != "00" else "")


def _slashed(of: str | None, top: str, bottom: str, date_cue: str | None) -> str:
    """A month and day are written like a fraction."""
    if re.fullmatch(f"{_MONTH}/{_DAY}", f"{top}/{bottom}"):
        is_small_fraction = int(top) < int(bottom) <= 10 and top[0] != "0"
        if date_cue or not (is_small_fraction or (of and top == "1")):
            return f"{of or ''}{int(top)}月{int(bottom)}日"
    if re.fullmatch(r"(?:19|20)\d\d", top) and re.fullmatch(_MONTH, bottom):
        return f"{of or ''}{top}年{int(bottom)}月"
    return f"{of or ''}{bottom}分の{top}"


def _measure(named: str | None, amount: str, unit: str, power: str | None, per: str | None) -> str:
    speed = {"h": "時速", "s": "秒速"}[per] if per and unit in ("km", "m") else None
    rate = named or speed or {"h": "毎時", "s": "毎秒", None: ""}[per]
    return rate + amount + {"2": "平方", "3": "立方", None: ""}[power] + _UNITS[unit]


_RULES: Rules = (
    (r"(?<=\d)([．，：])(?=\d)", lambda mark: {"．": ".", "，": ",", "：": ":"}[mark]),
    (
        rf"(?<![\d.])(\d{{4}})([/.-]){_MONTH}\2{_DAY}(?!\d)",
        lambda year, _, month, day: f"{year}年{int(month)}月{int(day)}日",
    ),
    (r"(?<![\d.])0(?=\d[年月日時分秒])", lambda: ""),
    (r"(?<![\d.])0(?=時)", lambda: "零"),
    (r"(?<![\d:])([0-2]?\d):([0-5]\d)(?::([0-5]\d))?(?!\d)", _clock),
    (r"(?<=\d):(?=\d)", lambda: "対"),
    (r"(?<![\d-])(\d{2,4}(?:[-ー]\d{1,4}){1,2}[-ー]\d{4}|\d{3}-(?!\d\d00)\d{4})(?!\d)", _digits),
    (r"(?<![\d.])(\d+(?:\.\d+){2,})", lambda version: version.replace(".", "点")),
    (r"(?<![\d-])(\d+(?:-\d+){2,})", lambda address: address.replace("-", "の")),
    (r"(?<=丁目)(\d+)-(?=\d)", lambda block: f"{block}の"),
    (r"(?<=\d) ?- ?(?=\d[\d +*×÷-]{0,20}=)", lambda: "マイナス"),
    (r"(?<!\d)(\d\d?)-(?=\d\d?(?:で|の?[勝敗]))", lambda score: f"{score}対"),
    (r"(?<=[\d%年月日時分円度]) ?[-–~] ?(?=[¥$€£]?\d)|(?<=[\d年月日時分円])~", lambda: "から"),
    (r"(?<=[\d]°C)~|(?<=[a-z一-鿿)）])~(?=[\d一-鿿])", lambda: "から"),
    (r"(?<=[ぁ-ヶ])~+", lambda: "ー"),
    (r"(?<![\w-])-(?=[¥$€£]?\d)", lambda: "マイナス"),
    (rf"([¥$€£₩]) ?({_NUMBER}(?:[万億兆](?:{NUMBER})?){{0,3}})円?", lambda s, n: n + _MONEY[s]),
    (r"(の)?(?<![\d.])(\d+)/(\d+)(?=( ?[(（][月火水木金土日]|から|まで)?)", _slashed),
    (rf"({_NUMBER}) ?°F", lambda degrees: f"華氏{degrees}度"),
    (
        rf"([時秒風]速)?({_NUMBER}[万億]?) ?({'|'.join(_UNITS)})"
        r"(?:(?<=m)\^?([23]))?(?:/([hs]))?(?![A-Za-z])",
        _measure,
    ),
    (r"\^([-−]?\d+)", lambda exponent: f"の{exponent}乗"),
    (r"(?<=\d) ?[*x] ?(?=\d)", lambda: "かける"),
    (r"(?<=\d) ?([<>]) ?(?=\d)", lambda sign: "小なり" if sign == "<" else "大なり"),
    (r"(?:#|\bNo\. ?)(?=\d)", lambda: "ナンバー"),
    (f"({NUMBER})", _number),
    (f"({'|'.join(map(re.escape, _SIGNS))})", lambda sign: _SIGNS[sign]),
)
