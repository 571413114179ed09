"""Pinyin with a tone digit, such as xuan4, which tells some models how to say a character."""

import regex

# Only real syllables, since CO2 and A4 look much like them.
_SYLLABLE = (
    r"[bpm](?:[aeoiu]|[ae]i|ao|ou|[aei]ng?|i(?:e|u|ao|an))|f(?:[aou]|ei|ou|[ae]ng?)"
    r"|[dtnl](?:i(?:[aeu]|ao|ng?|ang?)?|[vü]e?|ue)|(?:[zcs]h?|r)i"
    r"|(?:[zcs]h?|[dtnlgkhr])(?:[ae]i?|ao|ou|[ae]ng?|ong|u(?:[aoin]|ai|ang?)?)"
    r"|[jqx](?:i(?:[aeu]|ao|ng?|ang?|ong)?|[uvü](?:e|a?n)?)"
    r"|y(?:[aeoi]|ao|ou|[ai]ng?|ong|u(?:e|a?n)?)|w(?:[aou]|[ae]i|[ae]ng?)"
    r"|[ae]i|ao|ou|[ae]ng?|er"
)
_TONED = rf"(?i:{_SYLLABLE})[1-5]"
_BEFORE, _AFTER = r"(?<![\p{Latin}\d])", r"(?![\p{Latin}\d]|[.,:]\d)"
# MI5 and Gen4 are names, unless Chinese or more pinyin stands next to them.
PINYIN = regex.compile(
    rf"{_BEFORE}(?:(?:{_TONED} ?)+{_TONED}|(?=[a-zü]+\d){_TONED}"
    rf"|(?=[A-ZÜ]+\d)(?:(?<=\p{{Han}}\P{{L}}?){_TONED}|{_TONED}(?=\P{{L}}?\p{{Han}}))){_AFTER}"
)
_AS_V = regex.compile(r"(?i)ü|(?<=[jqx])u")


def with_v(pinyin: str) -> str:
    """As the models were taught it: ü is v, also after j, q and x, where it is written u."""
    return _AS_V.sub(lambda letter: "V" if letter[0].isupper() else "v", pinyin)
