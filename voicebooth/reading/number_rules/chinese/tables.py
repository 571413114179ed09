"""What currencies, units and symbols are called, and which words follow a quantity."""


def _table(entries: str) -> dict[str, str]:
    words = entries.split()
    return dict(zip(words[::2], words[1::2], strict=True))


CURRENCIES = _table("""
    ¥ 元  $ 美元  € 欧元  £ 英镑  ₩ 韩元  ₽ 卢布  ₹ 卢比  ฿ 泰铢  ₫ 越南盾  ₿ 比特币
    US$ 美元  HK$ 港元  NT$ 新台币  A$ 澳元  AU$ 澳元  C$ 加元  CA$ 加元  S$ 新加坡元  JP¥ 日元
    CNY 元  RMB 元  USD 美元  EUR 欧元  GBP 英镑  JPY 日元  HKD 港元  TWD 新台币  KRW 韩元
    AUD 澳元  SGD 新加坡元  CHF 瑞士法郎
""")

# GB, G, K and the like are missing because people say them as letters.
UNITS = _table("""
    km 公里  KM 公里  Km 公里  m 米  dm 分米  cm 厘米  CM 厘米  mm 毫米  μm 微米  um 微米  nm 纳米
    ft 英尺  ha 公顷  t 吨  kg 千克  KG 千克  Kg 千克  g 克  mg 毫克  μg 微克  ug 微克  ng 纳克
    lb 磅  lbs 磅  oz 盎司  L 升  dL 分升  dl 分升  ml 毫升  mL 毫升  ML 毫升  μL 微升
    h 小时  min 分钟  s 秒  ms 毫秒  μs 微秒  ns 纳秒  mph 英里每小时  rpm 转每分钟  fps 帧每秒
    Hz 赫兹  hz 赫兹  kHz 千赫兹  MHz 兆赫兹  GHz 吉赫兹  dB 分贝  db 分贝
    V 伏  mV 毫伏  kV 千伏  mA 毫安  mAh 毫安时  mah 毫安时  Ah 安时  Ω 欧姆  kΩ 千欧  MΩ 兆欧
    W 瓦  kW 千瓦  KW 千瓦  kw 千瓦  MW 兆瓦  GW 吉瓦  Wh 瓦时  kWh 千瓦时  kwh 千瓦时  GWh 吉瓦时
    kJ 千焦  cal 卡  kcal 千卡  Nm 牛米  N·m 牛米  kN 千牛  Pa 帕  hPa 百帕  kPa 千帕  MPa 兆帕
    mmHg 毫米汞柱  mol 摩尔  mmol 毫摩尔  μmol 微摩尔  IU 国际单位
    kbps 千比特每秒  Mbps 兆比特每秒  Gbps 吉比特每秒  px 像素  °C 摄氏度  °F 华氏度  ° 度  ¢ 美分
""")

SHARES = _table("% 百分之  ‰ 千分之  ‱ 万分之")

SYMBOLS = _table("""
    + 加  = 等于  × 乘  ÷ 除以  − 减  ± 正负  ≠ 不等于  ≈ 约等于  ≡ 恒等于  √ 根号  ∞ 无穷大
    ≤ 小于等于  ≦ 小于等于  ⩽ 小于等于  ≥ 大于等于  ≧ 大于等于  ⩾ 大于等于  ∑ 求和  ∫ 积分
    ∈ 属于  ∉ 不属于  ⊂ 包含于  ⊆ 包含于  ∪ 并  ∩ 交  ∅ 空集  ∠ 角  ⊥ 垂直于  ∥ 平行于  ≌ 全等于
    ∽ 相似于  ∵ 因为  ∴ 所以  ∶ 比  π 派  & 和  @ 艾特  % 百分号  ‰ 千分号  ° 度  © 版权
    ♂ 雄性  ♀ 雌性  ♯ 升  ♭ 降
""")

IN_ADDRESSES = _table("""
    . 点  / 斜杠  \\ 反斜杠  : 冒号  @ 艾特  _ 下划线  - 杠  ? 问号  = 等于  & 和  # 井号  % 百分号
    + 加  ~ 波浪号
""")

# After one of these, two numbers with a dash between them are a score.
TEAMS = (
    "队|国足|[男女][足篮排]|[主客半]场|[中韩德法美]国|日本|巴西|阿根廷|英格兰|西班牙|葡萄牙|意大利"
    "|皇马|巴萨|曼[联城]|利物浦|阿森纳|切尔西|拜仁|米兰|尤文|国安|申花|湖人|勇士"
)

# Before these, two is 两.
TWO_COUNTERS = (
    "[厅瓣株幅辈个位只天周岁点件张条种名辆台杯块元万亿千百倍份家篇首部场项门间座架艘颗粒片枚根支双对套批箱"
    "瓶碗盒包袋桶勺匙罐封栋棵朵头匹趟遍轮局盘圈步句行页层节集段款类组排笔股票例起处所户口顿晚夜声"
    "秒分角毛斤克吨米里尺寸亩升度伏瓦帕磅卡帧核球成滴把道人]|次(?!方|幂|元)|本(?!地|身)|年(?!级)|小时|星期|季度"
    "|[公英海][里斤顷尺寸镑]|[厘毫微纳兆吉][米克升秒安伏瓦帕赫比摩]|[平立]方|[美欧日港韩澳加]元"
    "|[摄华]氏度|赫兹|盎司|欧姆|像素"
)
# These words only begin like one.
_LOOK_ALIKES = "人工|对方|分机|支付|首[发飞次都相席日]|成[为功立]|处理|起火|行动"
COUNTERS = f"(?!{_LOOK_ALIKES})(?:{TWO_COUNTERS}|[兆两字强站])"
