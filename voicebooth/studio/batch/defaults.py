"""A batch's flags, as defaults for what a line leaves out."""

from voicebooth.studio.lines.line import REFERENCE, Line
from voicebooth.studio.synthesis.orders import Orders, without_unusable_reference


async def with_defaults(orders: Orders, defaults: Line, line: Line) -> tuple[Line, list[str]]:
    """The line as it is to be spoken, and warnings of what was left out of it."""
    facts = await orders.model(line.model or defaults.model)
    line, warnings = without_unusable_reference(line, facts)
    unwanted = (
        {"voice", REFERENCE, "ref_text"} if line.reference or "voice" in line.settings else set()
    )
    if facts.name != (await orders.model(defaults.model)).name:
        # The flags were written for another model.
        usable = {*facts.settings, *["voice"] * facts.clones}
        unwanted |= {*defaults.settings, *defaults.recordings, "seed", "ref_text"} - usable
    seed = None if "seed" in unwanted else defaults.seed
    filled = {
        "model": facts.name,
        "seed": seed if line.seed is None else line.seed,
        "settings": {n: v for n, v in defaults.settings.items() if n not in unwanted}
        | line.settings,
        "recordings": {n: v for n, v in defaults.recordings.items() if n not in unwanted}
        | line.recordings,
        "transcript": line.transcript if "ref_text" in unwanted else defaults.transcript,
    }
    return line.model_copy(update=filled), warnings
