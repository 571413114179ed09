"""`voicebooth serve`."""

import asyncio
import gc
from typing import Annotated

from typer import Option

from voicebooth.cli.options import Checkpoints, Engines


def serve(
    host: Annotated[str | None, Option(help="The address to listen on. [127.0.0.1]")] = None,
    port: Annotated[int | None, Option(help="The port to listen on. [7860]")] = None,
    public: Annotated[bool, Option("--public", help="Serve visitors as well as you.")] = False,
    closed: Annotated[
        bool, Option("--closed", help="In public, admit only the owner and listeners.")
    ] = False,
    engine: Engines = None,
    models: Annotated[
        str | None, Option(metavar="ID,...", help="Models to load at start, on this GPU.")
    ] = None,
    checkpoint: Checkpoints = None,
) -> None:
    """Serve the page and the speech API. Each flag is also a VOICEBOOTH_* variable."""
    # What is imported lasts, so the collector's walks through it would only delay the start.
    gc.disable()
    from voicebooth.cli.server import run_server
    from voicebooth.core.settings import load_settings

    gc.freeze()
    gc.enable()

    settings = load_settings(
        host=host,
        port=port,
        public=public or None,
        closed=closed or None,
        engine=engine,
        models=models,
        checkpoint=checkpoint,
    )
    asyncio.run(run_server(settings))
