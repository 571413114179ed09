"""`say` through a server."""

import asyncio

from voicebooth.cli.progress import showing_progress
from voicebooth.cli.say.recording import Destination
from voicebooth.cli.terminal import tell
from voicebooth.core.errors import VoiceboothError
from voicebooth.core.settings import Settings
from voicebooth.studio.lines.line import Line
from voicebooth.studio.synthesis.base import Care
from voicebooth.studio.synthesis.one_line import speaking
from voicebooth.studio.synthesis.opening import open_remote


async def say_remotely(
    settings: Settings, line: Line, destination: Destination, care: Care, consent: bool
) -> None:
    with showing_progress() as meter:
        async with (
            open_remote(settings, meter.wait, consent=consent) as remote,
            speaking(remote, line, care) as sound,
        ):
            facts = sound.facts
            for warning in facts.warnings:
                tell(warning)
            for finding in facts.findings:
                tell(f"It is still doubtful, so listen to it. {finding.message}")
            await asyncio.to_thread(destination.write_sound, sound)
    destination.tell_written(facts.duration_s, facts.model, facts.seed)
    if facts.unchecked:
        raise VoiceboothError(facts.unchecked)
