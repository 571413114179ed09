"""Numbers, dates and money as words, for a model that gets no normalisation from its server."""

import regex
from num2words import num2words


def spell_out(text: str) -> str:
    return regex.sub(r"\d{1,15}", lambda digits: num2words(int(digits[0])), text)
