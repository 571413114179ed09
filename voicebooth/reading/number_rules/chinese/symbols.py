"""Signs of arithmetic, Roman numerals and every other symbol."""

import unicodedata

from voicebooth.reading.number_rules import Rules, roman_value
from voicebooth.reading.number_rules.chinese.addresses import DOMAINS
from voicebooth.reading.number_rules.chinese.tables import CURRENCIES, SYMBOLS
from voicebooth.reading.number_rules.chinese.words import HAN, NUMBER, START, amount

_COMPARISONS = {"<": "小于", ">": "大于", "<=": "小于等于", ">=": "大于等于", "!=": "不等于"}
_POWERS = {"2": "的平方", "3": "的立方"}
_UNSAID = "#*/\\_§¶†‡•‱"
_LETTER = r"[A-Za-z\u3400-\u9fff]"
_ROMAN = "(?:X{0,2}(?:IX|IV|V?I{1,3}|V)|X{1,3})"
_RANKED = "[型期级类度区卷章]|世(?!界)"
_FILES = "(?:txt|pdf|docx?|xlsx?|pptx?|jpg|png|gif|zip|exe|py|js|json|html|csv|wav)"


def _power(minus: str, exponent: str) -> str:
    said = exponent if exponent.isalpha() else amount(exponent)
    return _POWERS.get(minus + exponent) or f"的{'负' * len(minus)}{said}次方"


def _roman(numeral: str) -> str:
    return amount(str(roman_value(numeral)))


def _symbol(character: str) -> str | None:
    if said := SYMBOLS.get(character) or CURRENCIES.get(character):
        return said
    return " " if character in _UNSAID or unicodedata.category(character)[0] in "NS" else None


ARITHMETIC: Rules = (
    (r"(?<=[A-Za-z])\^(\d)\+(?! ?[\w(])", lambda charge: f"{charge}价"),
    (rf"(?<=[\w)])\^([-−]?)({NUMBER}|[a-z]\b)", _power),
    (r"(?<=[\d万千亿])\+(?! ?[\w(（.√π])", lambda: "多"),
    (r"([↑↓])(?=\d)", lambda arrow: "上升" if arrow == "↑" else "下降"),
    (r"(?<=\b[a-z])-(?=\d)|(?<=[\d)]) ?− ?(?=[\d(])|(?<=\))-(?=\d)", lambda: "减"),
    (r"(?<![\w%-])[-−](?=\d)", lambda: "负"),
    (r"(?:^|(?<=[为是到比幅(（，：]))\+(?=\d)", lambda: "正"),
    (r"(?<=[\d)]) ?\* ?(?=[\d(])", lambda: "乘"),
    (r"(?<=\)) ?/ ?(?=[\d(])|(?<=\d) ?/ ?(?=\()|(?<=\b[a-z]|π)/(?=\d)", lambda: "除以"),
    (r" ?([<>]) ?(?=[\d负¥$])", _COMPARISONS.__getitem__),
    (r"(?<=\d) ?([<>]) ?(?=[A-Za-z]\b)", _COMPARISONS.__getitem__),
    (r"(?<![\w\u4e00-\u9fff])~(?=\d)|(?<=[为是约])~(?=\d)", lambda: "约"),
    (r"(?<=\d)#", lambda: "号"),
    (r"(?<=排名)#(?=\d)", lambda: "第"),
    (rf"#(\d{{1,3}})(?![\w#]|{HAN}{{1,12}}#)号?", lambda number: f"{number}号"),
    (rf"§ ?{START}({NUMBER})[条节]?", lambda number: f"第{number}条"),
)

RULES: Rules = (
    (r" ?([<>!]=) ?", _COMPARISONS.__getitem__),
    (r"(?<=\b[A-Za-z]) ?([<>]) ?(?=[A-Za-z]\b)", _COMPARISONS.__getitem__),
    (r"°([CF])\b", lambda scale: "摄氏度" if scale == "C" else "华氏度"),
    (r"(?<=\b[CF])#", lambda: " sharp "),
    (r"([#*])号?(?=键)", lambda key: "井号" if key == "#" else "星号"),
    (r"(?<=[A-Za-z]) ?& ?(?=[A-Za-z])", lambda: " and "),
    (r"[△▲](?=[A-Z]{3}\b)", lambda: "三角形"),
    (
        r"(?<=周[一二三四五六日])[-~—](?=周)|(?<=[一二三四五六七八九十])~(?=[一二三四五六七八九十])",
        lambda: "到",
    ),
    (rf"(?<={_LETTER}) ?(?:→|->) ?(?={_LETTER})", lambda: "到"),
    (rf"(?<={HAN}) ?(?:[~|>]+|=>) ?(?={HAN})", lambda: "，"),
    (rf"(?<={HAN})/(?={HAN})", lambda: "、"),
    (r"={3,}|=>", lambda: " "),
    (r" ?==? ?", lambda: "等于"),
    (r" ([+×÷≤≥≠≈]) ", SYMBOLS.__getitem__),
    (r"([^\w\s\u4e00-\u9fff〇，。]|_)", _symbol),
    (r"  +", lambda: " "),
    # These come last, so that nothing above can make a new case of them.
    (rf"(?<=第)({_ROMAN})(?![A-Za-z])", _roman),
    (rf"(?<![A-Za-z])(?![VX][型级区类])({_ROMAN})(?={_RANKED})", _roman),
    (rf"(?<={HAN})(I{{2,3}}|IV|VI{{1,3}}|IX|XI{{1,3}}|XIV|XVI{{0,3}})(?! ?[A-Za-z])", _roman),
    (rf"(?<={_LETTER})\.(?=(?:{DOMAINS}|{_FILES})(?![A-Za-z]))", lambda: "点"),
)
