"""Each way to write a digit or a unit, brought to the one that the rules know."""

import re
import unicodedata

# The traditional forms of the characters that the rules look for, each after its simplified form.
_PAIRS = (
    "万萬 与與 业業 东東 丝絲 两兩 个個箇 为為爲 乐樂 于於 亚亞 亩畝 亿億 从從 价價 会會 传傳 "
    "余餘 克剋 兑兌 兹茲 内內 写寫 冬鼕 决決 凌淩 减減 几幾 出齣 击擊 别別彆 制製 剑劍 务務 动動 "
    "区區 千韆 升昇陞 华華 单單 卫衛 卷捲 厅廳 历厤曆歷 压壓 厘釐 厢廂 县縣 双雙 发發髮 变變 只隻 "
    "台檯臺颱 号號 合閤 后後 吨噸 周週 回迴 国國 图圖 场場 块塊 坛壇罈 声聲 处處 复復複 头頭 夺奪 "
    "奥奧 学學 宫宮 家傢 宽寬 对對 导導 寿壽 将將 尔爾 局侷 层層 届屆 岁歲 峰峯 巨鉅 帐帳 帧幀 "
    "席蓆 幂冪 开開 张張 弹彈 强強 录彔錄 彩綵 征徵 态態 惨慘 战戰 户戶 扫掃 折摺 护護 报報 拨撥 "
    "挥揮 摄攝 敌敵 斗鬥 旗旂 无無 时時 晋晉 机機 杀殺 杠槓 条條 来來 杯盃 松鬆 枪槍 标標 栋棟 "
    "树樹 核覈 楼樓 横橫 欧歐 歼殲 残殘 毕畢 满滿 灯燈 灿燦 点點 烂爛 热熱 状狀 玑璣 电電 盘盤 "
    "码碼 硕碩 秋鞦 种種 笔筆 类類 系係繫 红紅 约約 级級 纪紀 纬緯 纳納 线線 组組 经經 给給 绝絕 "
    "绩績 续續 编編 网網 联聯 胜勝 胶膠 致緻 舍捨 节節 苏囌蘇 获獲穫 表錶 见見 览覽 计計 议議 "
    "记記 论論 证証證 评評 话話 误誤 负負 财財 责責 败敗 账賬 货貨 购購 赔賠 赛賽 赢贏 车車 转轉 "
    "轮輪 轰轟 辆輛 辈輩 辉輝 输輸 达達 过過 运運 还還 进進 邮郵 释釋 里裡裏 钚鈈 钟鍾鐘 钱錢 "
    "钴鈷 铀鈾 铁鐵 铯銫 锁鎖 错錯 键鍵 锶鍶 镑鎊 长長 门門 间間 阵陣 险險 雳靂 面麵 韩韓 页頁 "
    "顷頃 项項 顾顧 顿頓 预預 领領 颗顆 题題 风風 飞飛 马馬 骁驍 验驗 鹰鷹 龄齡 龙龍 "
)
_TRADITIONAL = {pair[0]: pair for pair in _PAIRS.split()}

_POWER = re.compile("⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_FRACTION = re.compile("([0-9]?)([¼-¾⅐-⅞])")
_CIRCLED = re.compile("[①-⒛⓪-⓿❶-➓㈠-㈩㉑-㉟㊀-㊉㊱-㊿]")
_FULL_WIDTH_POINT = re.compile(r"(?<=\d)．(?=\d)")
# Many writers set every number off from the characters around it.
_PADDING = re.compile(r"(?<=[\u4e00-\u9fff]) (?=[0-9])|(?<=[0-9]) (?=[\u4e00-\u9fff])")
_UNUSUAL = re.compile(r"[^\x00-\x7f\u4e00-\u9fff，。、！？；：（）．…〇]")
_ALIKE = {"〜": "~", "∼": "~", "‐": "-", "‑": "-", "⁄": "/", "∕": "/", "✕": "×", "℉": "°F"}
_ALIKE |= {"™": " ", "℠": " ", "№": "No.", "″": "″", "㏄": "ml"}
_NUMERALS = range(ord("Ⅰ"), ord("ⅿ") + 1)


def plain(text: str) -> str:
    text = _POWER.sub(lambda power: "^" + _compatible(power[0]), text)
    text = _FRACTION.sub(lambda f: (f[1] and f"{f[1]}又") + _compatible(f[2]), text)
    text = _CIRCLED.sub(_item, text)
    text = _UNUSUAL.sub(lambda found: _plain(found[0]), _FULL_WIDTH_POINT.sub(".", text))
    return _PADDING.sub("", text)


def or_traditional(pattern: str) -> str:
    """The pattern, made to match traditional characters as well."""
    return re.sub(r"\\.|\[(?:\\.|[^\]])+\]|[\u4e00-\u9fff]", _widen, pattern)


def _widen(piece: re.Match[str]) -> str:
    wide = "".join(_TRADITIONAL.get(character, character) for character in piece[0])
    return f"[{wide}]" if piece[0] in _TRADITIONAL else wide


def _compatible(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _item(mark: re.Match[str]) -> str:
    """A circled number marks an item, and must not run into the words on either side."""
    text, (start, end) = mark.string, mark.span()
    before, after = text[start - 1 : start], text[end : end + 1]
    if before == "第" or after == "号":
        return mark[0]
    return "，" * before.isalnum() + mark[0] + "，" * (after.isalpha() or after.isdecimal())


def _plain(character: str) -> str:
    if character in _ALIKE:
        return _ALIKE[character]
    kind = unicodedata.category(character)
    if kind[0] == "N":
        return _numeral(character, kind)
    usual = _compatible(character)
    if "㎀" <= character <= "㏟":
        return usual.replace("∕", "/").replace("2", "^2").replace("3", "^3")
    is_variant = kind[0] == "S" or "！" <= character <= "～" or character in "µΩℓ﹣﹪﹟﹠﹡﹫"
    return usual if is_variant and usual[0] != " " else character


def _numeral(character: str, kind: str) -> str:
    value = unicodedata.numeric(character, 0)
    if kind == "Nd" or "₀" <= character <= "₉":
        return f"{value:.0f}"
    if value % 1:
        return f" {value:.3f} "
    if ord(character) in _NUMERALS and value <= 10:
        return "零一二三四五六七八九十"[int(value)]
    return f"{value:.0f}"
