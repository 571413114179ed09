"""Speaking a single text, for `say --server` and for a notebook."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from voicebooth.core.errors import EngineFailed
from voicebooth.studio.lines.line import Line
from voicebooth.studio.synthesis.base import Care, Sound, Synthesizer
from voicebooth.studio.synthesis.orders import Orders


@asynccontextmanager
async def speaking(synthesizer: Synthesizer, line: Line, care: Care) -> AsyncIterator[Sound]:
    async with Orders(synthesizer) as orders:
        order, notes = await orders.order(line)
        async with synthesizer.speak(order, care) as sound:
            if sound.facts.is_cut_off:
                raise EngineFailed("A part of this text was cut off on every try. Reword it.")
            sound.facts.warnings[:0] = notes
            yield sound
