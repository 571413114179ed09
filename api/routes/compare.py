"""The Compare tab's routes. Its takes are made through the player's, like any other."""

import asyncio
import base64
from typing import Annotated, Any

from fastapi import APIRouter, Body, Response
from fastapi.responses import JSONResponse

from api.dependencies import Asker, TheStudio
from api.views import take_view
from core.errors import InvalidInput, VoiceboothError
from core.people import Person
from engines.models import REQUEST_TYPES
from listening import comparison
from listening.comparison import FEWEST_SYSTEMS, MOST_SYSTEMS, Matched
from listening.limits import MAX_NAME_CHARS, MAX_SENTENCE_CHARS
from presets import languages
from studio.studio import Studio
from studio.takes.take import Take

router = APIRouter(prefix="/api/compare", include_in_schema=False)

_CAN_SPEAK = ("ready", "idle", "starting")
_MARKED_HZ = (1000, 4000, 8000)


@router.get("/choices")
async def choices(person: Asker, studio: TheStudio) -> dict[str, Any]:
    models = await asyncio.gather(*(_model(studio, name, person) for name in studio.pool.names()))
    return {
        "models": models,
        "fewest_systems": FEWEST_SYSTEMS,
        "most_systems": MOST_SYSTEMS,
        # A listening test's limits, so that any comparison can become one.
        "max_text_chars": MAX_SENTENCE_CHARS,
        "max_name_chars": MAX_NAME_CHARS,
    }


@router.post("/clips")
def clips(
    takes: Annotated[list[str], Body(embed=True)], person: Asker, studio: TheStudio
) -> Response:
    """One entry for each take: its clip, or the `error` that keeps it out. Runs in a thread."""
    if not 0 < len(takes) <= MOST_SYSTEMS:
        raise InvalidInput(f"Give from 1 to {MOST_SYSTEMS} takes, not {len(takes)}.", param="takes")
    found, excerpts, entries = [], [], {}
    for take_id in dict.fromkeys(takes):
        try:
            take = studio.take(person, take_id)
            excerpts.append(comparison.excerpt(take, studio.takes))
            found.append(take)
        except VoiceboothError as error:
            entries[take_id] = {"error": error.message}
    for take, matched in zip(found, comparison.side_by_side(excerpts), strict=True):
        entries[take.id] = _clip_view(take, matched)
    return JSONResponse([entries[take_id] for take_id in takes])


async def _model(studio: Studio, name: str, person: Person) -> dict[str, Any]:
    preset, status = studio.pool.preset(name), await studio.pool.status(name, person)
    several = len({voice.language for voice in preset.voices}) > 1
    return {
        "name": name,
        "title": studio.pool.title(name),
        "rate_hz": preset.rate_hz,
        "can_speak": status.state in _CAN_SPEAK,
        "clones": REQUEST_TYPES[preset.id].clones(studio.settings),
        "voices": [
            {
                "value": voice.name,
                "label": f"{languages()[voice.language].name} " * several + voice.label,
            }
            for voice in preset.voices
        ],
    }


def _clip_view(take: Take, matched: Matched) -> dict[str, Any]:
    rate_hz = matched.audio.rate_hz
    return {
        "take": {name: value for name, value in take_view(take).items() if name != "segments"},
        "cautions": comparison.cautions(take),
        "made_at_lufs": matched.made_at_lufs,
        "rate_hz": rate_hz,
        "pcm": base64.b64encode(matched.audio.pcm16()).decode(),
        "spectrogram": {
            "bands": comparison.BANDS,
            "levels": base64.b64encode(matched.spectrogram.tobytes()).decode(),
            "marks": [
                {"hz": hz, "height": comparison.height_of(hz, rate_hz)}
                for hz in _MARKED_HZ
                if hz < rate_hz / 2
            ],
        },
    }
