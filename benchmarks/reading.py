"""Our reading of numbers and symbols, beside two libraries', on the cases in ../shared/data.

The libraries are no dependency of ours. To score them too:

    uv pip install --target /tmp/peers wetext kitten-text-processing
    PYTHONPATH=/tmp/peers python -m benchmarks.reading
"""

import argparse
import sys
from functools import partial
from importlib import import_module, metadata
from pathlib import Path

from benchmarks.figures import CannotMeasure
from tests.support.readings import is_read_as, public_cases, readings, unread
from voicebooth.reading.spelling import spell_out

LANGUAGES = {"en": "English", "es": "Spanish", "zh": "Chinese"}
HEADING = (
    "| language | reader | readings right | public cases | with something unread "
    "| with a wrong value | refused |\n|---|---|---|---|---|---|---|"
)


def ours(language):
    return partial(spell_out, language=language)


def wetext(language):
    library = _installed("wetext")
    if language not in ("en", "zh"):
        raise CannotMeasure(f"it has no {LANGUAGES[language]}")
    return library.Normalizer(lang=language, operator="tn").normalize


def kitten(language):
    return partial(_installed("kitten_text_processing").normalize_text, locale=language)


READERS = {"ours": ours, "wetext": wetext, "kitten-text-processing": kitten}


def main():
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.reading",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--faults", action="store_true", help="list each case that was missed")
    arguments = parser.parse_args()
    data = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not data.is_dir():
        return "The outside test data is not in ../shared/data."
    print(HEADING)
    faults = []
    for language, title in LANGUAGES.items():
        for name, reader in READERS.items():
            try:
                cells, missed = _score(reader(language), language, data)
            except CannotMeasure as reason:
                cells, missed = [f"not measured: {reason}", "", "", "", ""], []
            print(f"| {' | '.join(map(str, [title, _with_version(name), *cells]))} |", flush=True)
            faults += [f"{name}, {title}, {fault}" for fault in missed]
    if arguments.faults:
        print("", *faults, sep="\n")
    return 0


def _score(read, language, data):
    """A row's figures, and its faults. A text that the reader refuses is scored as it was typed.

    A case with something unread is not also counted as a wrong value.
    """
    same_value = import_module(f"tests.support.values.{language}").same_value
    refused = []

    def say(text):
        try:
            return read(text)
        except Exception as error:  # Each library has errors of its own.
            refused.append(f"refused: {text!r}: {error!r}")
            return text

    rows = [(text, say(text), pattern) for _, text, pattern in readings(data, language)]
    cases = [(text, say(text), theirs) for text, theirs in public_cases(data, language)]
    misread = [f"misread: {t!r} as {s!r}" for t, s, pattern in rows if not is_read_as(s, pattern)]
    left = [f"unread: {t!r} as {s!r}" for t, s, _ in cases if unread(s)]
    wrong = [
        f"wrong value: {t!r} as {s!r}"
        for t, s, theirs in cases
        if not unread(s) and not same_value(t, s, theirs)
    ]
    right = f"{len(rows) - len(misread)} of {len(rows)}"
    return [
        right,
        len(cases),
        len(left),
        len(wrong),
        len(refused),
    ], misread + left + wrong + refused


def _installed(module):
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise CannotMeasure(f"{error.name} is not installed") from error


def _with_version(name):
    found = next(iter(metadata.distributions(name=name)), None)
    return f"{name} {found.version}" if found else name


if __name__ == "__main__":
    sys.exit(main())
