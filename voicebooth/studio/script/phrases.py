"""Words that are read as one, such as `vol. 2` and `12 km`, so that no cut comes between them.

The language of a text is often not known when it is cut, so all languages share these tables.
"""

import regex

# These lead into the next word. Those in lower case may also be capitalised.
_LEADING = (
    "Mr Mrs Ms Mx Messrs Dr Drs Prof Rev Fr Hon Gen Col Maj Capt Cpt Lt Sgt Cpl Adm Cmdr Gov Sen "
    "Rep Pres Supt Insp Det St Mt Ft cf vs viz approx esp incl excl feat "  # English
    "MM Mme Mmes Mlle Mlles Mgr Pr Ste av apr bd boul env "  # French
    "Hr Hrn Frl Dipl Ing bzw ca vgl ggf evtl inkl zzgl sog geb gest bspw "  # German
    "sr sra srta sres sras dra dña Lic Lcdo Arq Profa Gral Sto Sta Excmo Ilmo avda ej aprox "
    "Ud Uds Vd Vds "  # Spanish and Portuguese
    "sig sigg dott avv dhr mevr mw bijv "  # Italian and Dutch
    "ул им проф акад тов св пер просп см напр"  # Russian
)
# These lead into a number, and many are also words that can end a sentence.
_NUMBERED = (
    "vol vols no nos nr num núm pp pg pág págs pag fig figs ch chap cap sec sect art para par pt "
    "eq eqn ref tab tbl ed op ver vv ll ex ext tel tél apt ste rm dept est max min abs abb bd kap "
    "anm aufl hab réf éd blz стр рис гл ст кв табл "
    "jan feb mar apr jun jul aug sep sept oct nov dec "
    "ene abr ago dic janv févr avr juil déc okt dez"
)
# Words that a numeral or a letter completes, as in "Part III" and "Plan B".
_NAMED_BY_LETTER = (
    "appendix annex exhibit figure table section part plan type class phase vitamin grade group"
)

_SEEN = 24
_LAST_WORD = regex.compile(r"(?r)(?<![\w'’°-])(\p{L}+)\.\s+$")
_NUMERAL = regex.compile(r"(?![AI](?: \p{Ll}|['’]))(?:[#(§]?\d|(?:[IVXLC]+|[ivx]+|[A-Z]\d*)\b)")
_ABBREVIATED = regex.compile(r"\p{L}{1,3}\.")
_AFTER_NUMBER = regex.compile(r"(?r)\d\s\w\.\s+$")
_AROUND_A_NUMBER = regex.compile(
    # Its next group of digits, its fraction, its unit or its month.
    r"(?<=[\p{N}%°]\s+)\S"
    r"|(?<=(?<![\d.,:])\d\d?\.\s+)\p{L}"
    r"|(?<=(?:[\p{Sc}§№#±~≈]|\b\p{Lu}\w*|\d [-–×x/])\s+)\p{N}"
    r"|(?<=\b\p{Lu}\p{L}+\s+)[IVXLC]+\b"
    rf"|(?<=\b(?i:{_NAMED_BY_LETTER.replace(' ', '|')})\s+)(?:\d|[IVXLC]+\b|\p{{Lu}}\b)"
    r"|(?<=\d\s?(?:[mb]illion|thousand|trillion|millones|square|cubic|degrees|sq|fl)\s+)\p{L}"
)
_LEADING_WORDS = frozenset(_LEADING.split())
_NUMBERED_WORDS = frozenset(_NUMBERED.split())


def parts_a_phrase(text: str, cut: int) -> bool:
    """Whether a cut here, after a space, would change how the words on either side are read."""
    before, after = text[max(0, cut - _SEEN) : cut], text[cut : cut + _SEEN]
    if not (word := _LAST_WORD.search(before)):
        return bool(_AROUND_A_NUMBER.match(before + after, len(before)))
    if word[1] in _LEADING_WORDS or word[1].lower() in _LEADING_WORDS:
        return True
    if len(word[1]) == 1 and word[1].lower() != word[1].upper():
        # An initial, or the start of "z. B.", but not the end of "So did I." or "It is 5 m."
        may_end = word[1] == "I" or _AFTER_NUMBER.search(before)
        return not may_end or bool(_ABBREVIATED.match(after))
    return word[1].lower() in _NUMBERED_WORDS and bool(_NUMERAL.match(after))
