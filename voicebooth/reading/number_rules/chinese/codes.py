"""Numbers that name something and are read digit by digit: telephones, rooms, trains, models."""

import re

from voicebooth.reading.number_rules import Rules
from voicebooth.reading.number_rules.chinese.words import (
    COUNTED,
    END,
    START,
    UNCOUNTED,
    amount,
    code,
    digits,
)

_IS = "(?:号码?|[改就]?[是为]|[:： (（“]){0,4}"
_SERVICE = r"(?:11[0249]|12[02]|911|999|12[13]\d\d|100(?:00|10|86)|9[56]\d{3})"
_TELEPHONE = (
    r"1[3-9]\d[ -]?(?:\d{4}|\*{4})[ -]?\d{4}|(?:0\d{2,3}[ -]|[(（]0\d{2,3}[)）] ?)\d{3,4}[ -]?\d{4}"
    rf"|0\d{{2,3}}-{_SERVICE}"
    r"|[48]00-\d{3,4}-\d{3,4}|400 ?\d{3} ?\d{4}|(?:1-)?\d{3}-\d{3}-\d{4}"
)
_CALL = "拨打?|致电|呼叫|电话|热线|客服|座机|传真|分机|手机号|联系方式|[火报]警|急救|Tel|TEL"
_NAMED = (
    "[编账帐卡单证学工尾房牌区型批序列座代货票信]号|号码|[密编代验证件区条]码|邮编|身份证|护照|车次"
    "|房间|端口|QQ|ID|ISBN"
)
_CRAFT = (
    "[歼运轰直苏图安卡教强碳铀钚碘钴铯锶氦氡]|米格|伊尔|东风|红旗|鹰击|巨浪|长征|长剑|霹雳|翼龙|彩虹"
    "|空警|天宫|神舟|嫦娥|新冠|(?<!\\d)米"
)
_CRAFT_KIND = "[A-Z]?(?:[号型]|导弹|战斗?机|[轰运直无][炸输升人]机|火箭|卫星|坦克|步枪)"


def _joined(number: str) -> str:
    return code(re.sub(r"[ ()（）-]", "", number).replace("*", "星").replace("+", "加"))


def _after(cue: str, numbers: str) -> str:
    return cue + code(re.sub("[ -]", "，", numbers.replace("*", "星")))


def _model(name: str, number: str) -> str:
    return name + (amount(number) if number.endswith("00") and len(number) < 5 else digits(number))


def _standard(body: str, number: str, year: str | None) -> str | None:
    if not year and len(number) < 4:
        return None
    parts = "点".join(map(digits, number.split(".")))
    return body.replace("/", " ") + parts + (f"，{digits(year)}" if year else "")


def _version(cue: str, number: str) -> str:
    return cue + "点".join(map(amount, number.split(".")))


# A standard's number and its year, as in GB/T 19001-2016. Both would pass for a range or a date.
STANDARDS: Rules = (
    (
        r"(?<![A-Za-z])((?:GB|ISO|IEC|EN|DIN|JIS|DB\d\d|[A-Z]{2}(?=/[TZ]))(?:/(?:[TZ]|IEC|TS))? ?)"
        r"(\d{2,6}(?:\.\d{1,3})?)(?:[-–—:：]((?:19|20)\d\d))?(?!\d)",
        _standard,
    ),
)
RULES: Rules = (
    (rf"(){START}(\d{{4}}(?: \d{{4}}){{3}}(?: \d{{3}})?){END}", _after),
    (rf"{START}(\d{{17}}[\dXx])(?!\w)", code),
    (rf"{START}((?:\+\d{{1,3}}[ -]?)?(?:{_TELEPHONE})){END}(?!{COUNTED}(?<=[元人个次]))", _joined),
    (r"(?<![\d)])(\+\d{1,3}(?:[ -]\d{2,4}){2,4})(?!\d)", _joined),
    (rf"((?:拨打?|致电|呼叫)了?{_IS})({_SERVICE})(?![\d.]|多|[次个])", _after),
    (
        rf"((?:{_CALL}|{_NAMED}){_IS}[A-Z]{{0,4}}(?:[*#]|-(?<=[A-Z]-))?)"
        rf"(\d{{3}}[\d*]*(?:(?:[、或和转-]| (?=\d{{3}}))\d+)*){UNCOUNTED}",
        _after,
    ),
    (rf"([打叫报][了给个过]?)({_SERVICE}(?:[、或和/]{_SERVICE})*){UNCOUNTED}", _after),
    (
        rf"{START}({_SERVICE})(?=[”\"是]?(?:报警|急救|救护|[市民政务服]*热线|指挥|接警|消防|[民火]警|客服"
        "|电话|平台|打个?电话|人工))",
        code,
    ),
    (rf"{START}(?<![\d],)(12306|12315|10086){UNCOUNTED}", code),
    (rf"(){START}(\d{{3,6}}\*{{3,12}}\d{{2,4}}){END}", _after),
    (
        rf"{START}([1-9]\d{{2,3}})"
        "(?=室(?![内外])|号?(?:房(?!源)|[病客]房|教室|宿舍|会议室|包[厢间]))",
        code,
    ),
    (rf"(?:(?<=单元)|(?<=号楼)|(?<=\d栋))(\d{{3,4}}){UNCOUNTED}", code),
    (rf"{START}(\d{{3,5}})(?= ?端口|[国省]道)", code),
    (r"(?<=[(（])([036]\d{5})(?=[)）]|\.S[HZ])", digits),
    (rf"{START}(?<![第\d])([1-9]\d[1-9])(?=路(?:公交|车))", code),
    (r"(?<![A-Za-z])([GDCZTKS])(\d{3,4})(?=次|列车|高铁|动车)", _after),
    (r"(?<!\w)((?:[A-Z]{2}|[39][A-Z]) ?)(\d{3,4})(?=航班|次)", _after),
    (r"(航班[号是为:： ]{0,3}[A-Z\d][A-Z] ?)(\d{3,4})(?!\d)", _after),
    (rf"{START}(985|211)(?=[、/和或]?(?:985|211|高校|大学|院校|工程|名校|毕业|硕士|本科))", code),
    (r"(?:(?<=九八五)|(?<=九八五[、/和或]))(211)(?!\d)", code),
    (
        rf"{START}(618|315|520|911|996|404|502)(?=事件|恐怖|快乐|表白|大促|购物|活动|期间|晚会|工作制|加班|错误|页面|胶水)",
        digits,
    ),
    (r"(?<=[了哈啊真])(666+|2333+)(?=[！!啊]|$)", digits),
    (rf"{START}7-11(?=便利|门店)", lambda: digits("711")),
    (r"(?<=[幺零二三四五六七八九]转)(\d+)", code),
    (rf"((?:错误|状态码|报错){_IS})([1-5]\d\d){UNCOUNTED}", lambda cue, n: cue + digits(n)),
    (
        r"(波音|空客 ?A?|骁龙|麒麟|天玑|保时捷|标致) ?(\d{3,4})(?:-(\d{3}))?(?!\d)",
        lambda maker, model, kind: _model(maker, model) + digits(kind or ""),
    ),
    (rf"{START}(480|720|1080|1440|2160)(?=[Ppi](?![A-Za-z]))", digits),
    (rf"(){START}(\d+(?:\.\d+){{2,}})", _version),
    (r"(?<![A-Za-z])(?:No|NO)\. ?(?=\d)", lambda: "第"),
    (r"(?<![A-Za-z])([BCOP])2([BCOP])(?!\w)", lambda first, last: f"{first} to {last}"),
    # The dash in a name is silent. After a lone small letter it is a minus.
    (r"(?:(?<=[A-Zα-ω])|(?<=[A-Za-z][a-z]))-(?=\d)(?![\w.+ ]{1,20}=)", str),
    (
        r"(?<![A-Za-z])([A-Za-z]+\d[\d.]{0,4})-(\d+)(?=[A-Z](?!\d)|(?<=\d{4}))",
        lambda name, number: _model(f"{name} ", number) if len(number) > 2 else f"{name} {number}",
    ),
    (rf"(?<![A-Za-z\d])([A-Z])(\d{{3,}}){END}(?![万亿元%]|[-~,]\d)", _model),
    (rf"({_CRAFT})-(\d{{3}})(?!\d)", lambda name, number: name + digits(number)),
    (rf"({_CRAFT})-(\d\d?)(?![\d.%-])", lambda name, number: name + amount(number)),
    (rf"(?<=[\u4e00-\u9fff])-(?=\d{{1,3}}{_CRAFT_KIND})", str),
    (
        rf"(?<![A-Za-z])(?<!\d(?=[xX]\d))([A-Za-z]+ ?)(\d{{3,}}){UNCOUNTED}"
        r"(?![GMTK]B?\b|[-~]\d|\+)",
        _model,
    ),
    # Nobody gives an amount to ten figures without saying of what.
    (rf"{START}(\d{{7,}}[1-9]\d\d|\d{{8,}}[1-9]\d|\d{{9,}}[1-9]){UNCOUNTED}", code),
)
