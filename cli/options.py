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
Captions = Annotated[Path | None, Option(help="Also write captions to this .srt or .vtt file.")]
