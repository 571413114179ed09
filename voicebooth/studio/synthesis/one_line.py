"""Speaking a single text, for the command `say` and for the function."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from voicebooth.core.settings import Settings
from voicebooth.studio.lines.line import Line
from voicebooth.studio.synthesis.base import CheckOptions, Sound, Synthesizer
from voicebooth.studio.synthesis.orders import Orders, largest_recording_mb


@asynccontextmanager
async def speaking(
    synthesizer: Synthesizer, settings: Settings, line: Line, checks: CheckOptions
) -> AsyncIterator[Sound]:
    async with Orders(synthesizer, largest_recording_mb(settings)) as orders:
        order, notes = await orders.order(line)
        async with synthesizer.speak(order, checks) as sound:
            sound.facts.refuse_cut_off()
            sound.facts.warnings[:0] = notes
            yield sound
