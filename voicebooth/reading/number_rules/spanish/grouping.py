"""Tells marks of thousands from decimal marks, which Spain and Mexico write the opposite way."""

import re

from voicebooth.reading.number_rules.spanish.nouns import is_noun
from voicebooth.reading.number_rules.spanish.words import LETTER

# Things that are commonly measured to three decimal places.
_FINE = ("kilómetros", "kilos", "kilogramos", "litros", "segundos", "grados", "euros", "gramos")


def mark_thousands(text: str) -> str:
    """Writes each mark of thousands as an underscore, and parts a list such as 1,2,3."""
    text = re.sub(
        r"(?<![\d.,/:-])[1-9]\d{0,2}(?: \d{3}){1,7}(?![\d/:])|(?<=-)[1-9]\d?(?: 000)+(?!\d)",
        lambda found: found[0].replace(" ", "_"),
        text,
    )
    comma_is_decimal = None
    if re.search(r"\d,\d\d?(?![\d,])|\d\.\d{3}(?!\d)", text):
        comma_is_decimal = True
    elif re.search(r"\d\.\d\d?(?![\d.])|\d,\d{3}[.,]\d", text):
        comma_is_decimal = False
    return re.sub(
        rf"(\$ ?)?(?<![\d_])(\d+(?:[.,'’]\d+)+)(?= ?({LETTER}+|[%€])?)",
        lambda found: (found[1] or "") + _marked(found, comma_is_decimal),
        text,
    )


def _marked(found: re.Match[str], comma_is_decimal: bool | None) -> str:
    dollars, written, after = found[1], found[2], found[3] or ""
    grouped = re.fullmatch(r"([1-9]\d{0,2}(?:['’]\d{3})*(?:\.\d{3})*)(,\d+)?", written)
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", written):
        if after == "%" or (after == "€" and "," in written and not written.endswith("00")):
            return written
        if "," in written and not dollars:
            if comma_is_decimal is None:
                comma_is_decimal = not _looks_whole(written, after)
            if comma_is_decimal:
                return written
        return re.sub("[.,]", "_", written)
    grouped = grouped or re.fullmatch(r"([1-9]\d{0,2}(?:[,'’]\d{3})+)(\.\d+)?", written)
    if grouped:
        return re.sub(r"\D", "_", grouped[1]) + (grouped[2] or "")
    if re.fullmatch(r"\d+['’]\d\d?", written):
        return re.sub(r"\D", ",", written)
    return written.replace(",", ", ") if len(re.findall(r"\D", written)) > 1 else written


def _looks_whole(written: str, after: str) -> bool:
    """When this is in doubt the comma is said, which leaves the listener as wise as a reader."""
    if written.endswith("00"):
        return True
    return after not in _FINE and (is_noun(after, plural=True) or after in ("MXN", "USD"))
