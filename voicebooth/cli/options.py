"""The flags that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Engines = Annotated[
    list[str] | None,
    Option(
        "--engine",
        metavar="MODEL=URL",
        help="Use a running vLLM-Omni server or, under a new name, any OpenAI-compatible speech "
        "server. Repeatable.",
    ),
]
Checkpoints = Annotated[
    list[str] | None,
    Option(
        "--checkpoint",
        metavar="NAME=MODEL:PATH_OR_URL",
        help="Add a fine-tuned checkpoint from a folder, a hub id or a running engine. Repeatable.",
    ),
]
Files = Annotated[
    list[Path] | None,
    Option(
        "--file", help="Read the text from a text, Markdown or subtitle file. Repeatable, in order."
    ),
]
Model = Annotated[str, Option(help="A model's id, or a checkpoint's or outside server's name.")]
Voice = Annotated[str | None, Option(help="A saved voice, or one of the model's own.")]
ModelSettings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="One of the model's own settings. Repeatable."),
]
Output = Annotated[
    Path, Option("--output", "-o", help="The file to write: .wav, .flac, .mp3 or .opus.")
]
Folder = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write to.")]
Reference = Annotated[Path | None, Option(help="A recording of the voice to clone.")]
Transcript = Annotated[str, Option(help="What is said in that recording.")]
Check = Annotated[bool, Option("--check", help="Have Whisper look for misread words.")]
Loudness = Annotated[float | None, Option(metavar="LUFS", help="Bring it to this, such as -23.")]
Rate = Annotated[int | None, Option(metavar="HZ", help="Write it at this sample rate.")]
Server = Annotated[
    str | None,
    Option(metavar="URL", help="Use this running Voicebooth, with VOICEBOOTH_SERVER_KEY."),
]
Consent = Annotated[
    bool, Option("--consent", help="As a server's visitor: you may use the voices that you send.")
]
Captions = Annotated[Path | None, Option(help="Also write captions to this .srt or .vtt file.")]
