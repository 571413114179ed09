"""`voicebooth checkpoints`."""

from typing import Annotated
from urllib.parse import quote

from typer import Argument, Typer

from voicebooth.cli.opening import here_or_there
from voicebooth.cli.options import Server
from voicebooth.cli.terminal import print_table, tell
from voicebooth.studio.studio import Studio
from voicebooth.studio.synthesis.remote import RemoteSynthesizer

app = Typer(
    help="Keep fine-tunes with the library, even while a server runs.", no_args_is_help=True
)

_PATH = "api/checkpoints"


@app.command()
def add(
    name: str,
    model: Annotated[str, Argument(help="The id of the model that it is a fine-tune of.")],
    place: Annotated[str, Argument(metavar="PATH_OR_URL", help="A folder, a hub id or an engine.")],
    server: Server = None,
) -> None:
    """Give a checkpoint a name, which then works wherever a model's id does."""

    async def here(studio: Studio) -> None:
        await studio.checkpoints.add(studio.pool.checkpoint(name, f"{model}:{place}"))

    async def there(remote: RemoteSynthesizer) -> None:
        await remote.server.ask("POST", _PATH, json={"name": name, "model": model, "place": place})

    here_or_there(here, there, server=server)
    tell(f"Added the checkpoint {name}.")


@app.command("list")
def list_checkpoints(server: Server = None) -> None:
    """List the checkpoints that were added."""

    async def here(studio: Studio) -> dict[str, str]:
        return studio.checkpoints.listed()

    async def there(remote: RemoteSynthesizer) -> dict[str, str]:
        return dict((await remote.server.ask("GET", _PATH)).json())

    listed = here_or_there(here, there, server=server)
    print_table(("Name", "Model", "Place"), ((n, *s.split(":", 1)) for n, s in listed.items()))


@app.command()
def remove(name: str, server: Server = None) -> None:
    """Forget a checkpoint, and stop its engine. Its files and its takes stay."""

    async def there(remote: RemoteSynthesizer) -> None:
        await remote.server.ask("DELETE", f"{_PATH}/{quote(name, safe='')}")

    here_or_there(lambda studio: studio.checkpoints.remove(name), there, server=server)
    tell(f"Removed the checkpoint {name}.")
