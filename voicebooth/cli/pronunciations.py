"""`voicebooth pronunciations`."""

import asyncio
from typing import Annotated

from typer import Argument, Typer

from voicebooth.cli.opening import own_studio
from voicebooth.cli.terminal import print_table, tell
from voicebooth.core.people import OWNER

app = Typer(help="Keep a list of words and how to say them.", no_args_is_help=True)

Word = Annotated[str, Argument(help="A word or phrase, as it is written in your texts.")]


@app.command()
def add(
    word: Word,
    say: Annotated[str, Argument(help="Ordinary words, pinyin, [[ phonemes ]] or <word|PHONES>.")],
) -> None:
    """Have every model say a word another way. This replaces the word's entry, if it has one."""

    async def run() -> None:
        async with own_studio() as studio:
            entry, old = studio.pronunciations.add(OWNER, word, say)
        before = f" It was “{old.say}”." if old and old != entry else ""
        tell(f"“{entry.word}” is now said as “{entry.say}”.{before}")

    asyncio.run(run())


@app.command("list")
def list_pronunciations(
    search: Annotated[str, Argument(help="Only the entries that hold this.")] = "",
) -> None:
    """List your entries in alphabetical order."""

    async def run() -> None:
        async with own_studio() as studio:
            entries = studio.pronunciations.find(OWNER, search)
        print_table(("Word", "Say it as"), [(entry.word, entry.say) for entry in entries])

    asyncio.run(run())


@app.command()
def remove(word: Word) -> None:
    """Take a word off the list. Takes made with it stay as they are."""

    async def run() -> None:
        async with own_studio() as studio:
            entry = studio.pronunciations.remove(OWNER, word)
        tell(f"Removed “{entry.word}”, which was said as “{entry.say}”.")

    asyncio.run(run())
