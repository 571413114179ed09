"""`voicebooth pronunciations`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from voicebooth.cli.opening import here_or_there
from voicebooth.cli.options import Server
from voicebooth.cli.terminal import print_table, tell
from voicebooth.core.people import OWNER
from voicebooth.reading.pronunciations import Pronunciation
from voicebooth.studio.lines.tables import read_file
from voicebooth.studio.pronunciation_tables import LARGEST_TABLE_MB, entries_in, table_of
from voicebooth.studio.storage.files import write_whole
from voicebooth.studio.studio import Studio
from voicebooth.studio.synthesis.remote import RemoteSynthesizer
from voicebooth.studio.takes.export import format_to_write

app = Typer(help="Keep a list of words and how to say them.", no_args_is_help=True)

Word = Annotated[str, Argument(help="A word or phrase, as it is written in your texts.")]


@app.command()
def add(
    word: Word,
    say: Annotated[str, Argument(help="Ordinary words, pinyin, [[ phonemes ]] or <word|PHONES>.")],
    server: Server = None,
) -> None:
    """Have every model say a word another way. This replaces the word's entry, if it has one."""

    async def here(studio: Studio) -> tuple[dict[str, str], str | None]:
        entry, old = studio.pronunciations.add(OWNER, word, say)
        return vars(entry), old.say if old else None

    async def there(remote: RemoteSynthesizer) -> tuple[dict[str, str], str | None]:
        listed = (await _ask(remote, "GET", params={"search": word}))["data"]
        entry = await _ask(remote, "POST", json={"word": word, "say": say})
        return entry, next((old["say"] for old in listed if old["word"] == entry["word"]), None)

    entry, old = here_or_there(here, there, server=server)
    before = f" It was “{old}”." if old and old != entry["say"] else ""
    tell(f"“{entry['word']}” is now said as “{entry['say']}”.{before}")


@app.command("list")
def list_pronunciations(
    search: Annotated[str, Argument(help="Only the entries that hold this.")] = "",
    server: Server = None,
) -> None:
    """List your entries in alphabetical order."""
    print_table(("Word", "Say it as"), [(e["word"], e["say"]) for e in _listed(search, server)])


@app.command()
def remove(word: Word, server: Server = None) -> None:
    """Take a word off the list. Takes made with it stay as they are."""

    async def here(studio: Studio) -> dict[str, Any]:
        return vars(studio.pronunciations.remove(OWNER, word))

    entry = here_or_there(here, lambda r: _ask(r, "DELETE", params={"word": word}), server=server)
    tell(f"Removed “{entry['word']}”, which was said as “{entry['say']}”.")


@app.command("import")
def import_table(
    file: Annotated[Path, Argument(help="A table with the columns word and say.")],
    server: Server = None,
) -> None:
    """Add the entries of a CSV, Excel or JSON file. They replace those of the same words."""
    data = read_file(file, LARGEST_TABLE_MB)

    async def here(studio: Studio) -> str:
        entries = entries_in(data, studio.settings.pronunciations_for(OWNER))
        return studio.pronunciations.merge(OWNER, entries)

    async def there(remote: RemoteSynthesizer) -> str:
        reply = await remote.server.ask("POST", "api/pronunciations/import", content=data)
        return str(reply.json()["outcome"])

    tell(here_or_there(here, there, server=server))


@app.command()
def export(
    output: Annotated[Path, Option("--output", "-o", help="The .csv file to write.")],
    server: Server = None,
) -> None:
    """Write your entries to a table."""
    format_to_write(output, ("csv",))
    entries = [Pronunciation(**entry) for entry in _listed("", server)]
    write_whole(output, table_of(entries))
    tell(f"Wrote {len(entries):,} to {output}.")


def _listed(search: str, server: str | None) -> list[dict[str, str]]:
    async def here(studio: Studio) -> dict[str, Any]:
        return {"data": map(vars, studio.pronunciations.find(OWNER, search))}

    found = here_or_there(here, lambda r: _ask(r, "GET", params={"search": search}), server=server)
    return list(found["data"])


async def _ask(remote: RemoteSynthesizer, method: str, **given: Any) -> dict[str, Any]:
    return dict((await remote.server.ask(method, "v1/audio/pronunciations", **given)).json())
