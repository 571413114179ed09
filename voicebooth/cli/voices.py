"""`voicebooth voices`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from voicebooth.cli.opening import here_or_there
from voicebooth.cli.options import Consent, Server
from voicebooth.cli.terminal import print_table, tell
from voicebooth.core.people import OWNER
from voicebooth.core.settings import load_settings
from voicebooth.models import models_that
from voicebooth.studio.lines.tables import read_file
from voicebooth.studio.studio import Studio
from voicebooth.studio.synthesis.local import LocalSynthesizer
from voicebooth.studio.synthesis.orders import largest_recording_mb
from voicebooth.studio.synthesis.remote import RemoteSynthesizer

app = Typer(help="Keep voices to clone.", no_args_is_help=True)


@app.command()
def add(
    name: str,
    clip: Annotated[Path, Argument(help="Any recording, audio or video.")],
    transcript: Annotated[str, Option(help="What is said in it. Some models need this.")] = "",
    server: Server = None,
    consent: Consent = False,
) -> None:
    """Save a recording as a voice, for every model that clones."""
    data = read_file(clip, largest_recording_mb(load_settings()))
    about = {"model": "", "field": "", "label": clip.name, "transcript": transcript}

    async def here(studio: Studio) -> tuple[dict[str, Any], str]:
        made = await LocalSynthesizer(studio, keep=True, on_note=tell).add_recording(data, **about)
        saved = await studio.voices.save(OWNER, made.clip_id, name, None)
        return vars(saved), studio.transcriber.how_to_get

    async def there(remote: RemoteSynthesizer) -> tuple[dict[str, Any], str]:
        made = await remote.add_recording(data, **about)
        for note in made.notes:
            tell(note)
        body = {"clip": made.clip_id, "name": name}
        saved = await remote.server.ask("POST", "api/voices", json=body)
        return saved.json(), "Add it again with --transcript."

    voice, advice = here_or_there(here, there, consent, server=server)
    tell(f"Saved the voice {voice['name']}: {voice['duration_s']:.1f} s.")
    if not voice["transcript"]:
        needy = models_that(lambda kind: kind.needs_transcript)
        tell(f"It has no transcript, which {needy} needs. {advice}")


@app.command("list")
def list_voices(server: Server = None) -> None:
    """List the saved and the example voices."""

    async def here(studio: Studio) -> list[dict[str, Any]]:
        return [vars(v) | {"example": v.is_example} for v in studio.voices.store.voices(OWNER)]

    voices = here_or_there(here, lambda remote: remote.voices(), server=server)
    rows = [
        (
            v["id" if v["example"] else "name"],
            f"{v['duration_s']:.1f} s",
            v["label"],
            v["transcript"],
        )
        for v in voices
    ]
    print_table(("Name", "Length", "From", "Transcript"), rows)


@app.command()
def rename(name: str, new_name: str, server: Server = None) -> None:
    """Give a voice another name. Its takes can still be resumed and remade."""

    async def here(studio: Studio) -> None:
        studio.voices.edit(OWNER, name, name=new_name)

    here_or_there(here, lambda r: _change(r, name, "PATCH", {"name": new_name}), server=server)


@app.command()
def remove(name: str, server: Server = None) -> None:
    """Delete a voice and its recording. Takes made with it stay."""

    async def here(studio: Studio) -> None:
        studio.voices.remove(OWNER, name)

    here_or_there(here, lambda remote: _change(remote, name, "DELETE"), server=server)


async def _change(remote: RemoteSynthesizer, name: str, method: str, body: Any = None) -> None:
    await remote.server.ask(method, f"api/voices/{await remote.voice_id(name)}", json=body)
