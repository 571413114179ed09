"""Long texts whose sentences are all different."""

from itertools import count, cycle

_WHO = ["The baker", "A tall sailor", "My neighbour", "The old clerk", "Her brother"]
_DID = ["walked slowly to", "wrote a letter about", "could not find", "painted", "dreamt of"]
_WHAT = ["the harbour", "a quiet station", "the green door", "an empty field", "the north road"]
_WHEN = ["at dawn", "before supper", "in the rain", "last winter", "after the fair", "one night"]


def story(characters):
    """About so many characters, in paragraphs of six sentences."""
    text = ""
    for number, ending in zip(count(), cycle([" "] * 5 + ["\n\n"])):
        words = _WHO[number % 5], _DID[number // 5 % 5], _WHAT[number // 25 % 5], _WHEN[number % 6]
        sentence = " ".join(words) + "."
        if len(text) + len(sentence) > characters:
            break
        text += sentence + ending
    return text.strip()
