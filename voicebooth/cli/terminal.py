"""Talking to the person at the terminal. Only results go to standard output."""

import sys
from collections.abc import Iterable, Sequence

import regex
from rich.console import Console
from rich.table import Table
from rich.text import Text


def _printable(text: str) -> str:
    return regex.sub(r"[\p{Cc}\p{Cs}]+", " ", text)


def tell(message: str) -> None:
    print(_printable(message), file=sys.stderr, flush=True)


def print_lines(*lines: str) -> None:
    for line in lines:
        print(_printable(line))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """The first column is a name to copy, so it is never wrapped."""
    table = Table(*headings, box=None, pad_edge=False)
    table.columns[0].no_wrap = True
    for row in rows:
        table.add_row(*(Text(_printable(cell)) for cell in row))
    console = Console()
    console.width = console.width if console.is_terminal else 1000
    console.print(table)
