"""The routes that save and delete a voice, with vLLM-Omni's form and the shape of its replies."""

import asyncio
from contextlib import suppress
from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field
from starlette.datastructures import FormData, UploadFile

from voicebooth.api.access import require_consent
from voicebooth.api.dependencies import Asker, TheStudio
from voicebooth.api.leaving import while_connected
from voicebooth.api.speech import routes as speech
from voicebooth.api.uploads import uploaded_form
from voicebooth.core.errors import Forbidden, InvalidInput, NotFound
from voicebooth.core.people import HOW_TO_GET_A_KEY
from voicebooth.models import models_that

router = APIRouter(prefix="/v1/audio/voices", responses=speech.router.responses)

_FILE = "audio_sample"
_TEXTS = {
    "name": "What to give as `voice`.",
    "consent": "From a visitor: `true`, or the id of their record of the speaker's consent.",
    "ref_text": "Exactly what the recording says.",
    "speaker_description": "Accepted for vLLM-Omni's clients, and not kept.",
}
_NO_CONSENT = ("", "false", "no", "off", "0", "none", "null")
_SCHEMA: dict[str, Any] = {
    "type": "object",
    "required": [_FILE, "name"],
    "properties": {_FILE: {"type": "string", "format": "binary", "description": "Any recording."}}
    | {name: {"type": "string", "description": about} for name, about in _TEXTS.items()},
}
_BODY = {"required": True, "content": {"multipart/form-data": {"schema": _SCHEMA}}}


class SavedVoice(BaseModel):
    name: str
    consent: str
    created_at: int
    mime_type: str
    file_size: int
    ref_text: str
    duration_s: float = Field(description="Of the stretch that was kept.")


class VoiceSaved(BaseModel):
    success: bool = True
    voice: SavedVoice
    warnings: list[str] = Field(description="What was found in the recording, or done to it.")


class VoiceDeleted(BaseModel):
    success: bool = True
    message: str


@router.post("", openapi_extra={"requestBody": _BODY})
async def save_voice(request: Request, person: Asker, studio: TheStudio) -> VoiceSaved:
    """Save a recording as your own voice, for every model that clones. A visitor needs a key."""
    studio.allowance.admit_recording(person)
    if person.is_keyless:
        raise Forbidden(
            "A request without a key cannot save a voice, because the next one would not be known "
            f"as yours. {HOW_TO_GET_A_KEY}"
        )
    limit_mb = studio.settings.upload_mb_for(person)
    async with uploaded_form(request, limit_mb) as form, while_connected(request):
        sample, texts = _fields_of(form)
        require_consent(person, texts["consent"].strip().lower() not in _NO_CONSENT)
        name = await asyncio.to_thread(studio.voices.check_new, person, texts["name"])
        clip = await studio.add_recording(
            person,
            sample.file,
            label=sample.filename or "Sent to the API",
            longest_s=None,
            transcript=" ".join(texts["ref_text"].split()),
            transcribe=True,
        )
    try:
        voice = await studio.voices.save(person, clip.id, name, None)
    finally:
        # The voice is a copy, and nobody was told this one's id.
        with suppress(NotFound):
            await asyncio.to_thread(studio.voices.remove, person, clip.id)
        studio.allowance.settle(person)
    saved = SavedVoice(
        name=name,
        consent=texts["consent"],
        created_at=int(voice.created_at),
        mime_type=sample.content_type or "application/octet-stream",
        file_size=sample.size or 0,
        ref_text=voice.transcript,
        duration_s=voice.duration_s,
    )
    warnings = list(voice.notes)
    if not voice.transcript and (needy := models_that(lambda kind: kind.needs_transcript)):
        warnings.append(f"This voice has no transcript (`ref_text`), which {needy} needs.")
    if texts["speaker_description"]:
        warnings.append("`speaker_description` is not kept.")
    return VoiceSaved(voice=saved, warnings=warnings)


@router.delete("/{name:path}")
async def delete_voice(name: str, person: Asker, studio: TheStudio) -> VoiceDeleted:
    """Delete a voice of your own, and its recording. The takes that were made with it stay."""
    await asyncio.to_thread(studio.voices.remove, person, name)
    studio.allowance.settle(person)
    return VoiceDeleted(message=f"The voice “{name}” was deleted.")


def _fields_of(form: FormData) -> tuple[UploadFile, dict[str, str]]:
    texts = dict.fromkeys(_TEXTS, "")
    for name, value in form.multi_items():
        if name == _FILE:
            continue
        if name not in _TEXTS:
            raise InvalidInput(
                f"The form has no field `{name[:80]}`. It takes `{_FILE}`, `name`, `consent` and "
                "`ref_text`.",
                param=name[:80],
            )
        if not isinstance(value, str):
            raise InvalidInput(
                f"`{name}` takes text, and not a file. To have curl read it from one, "
                f"write -F '{name}=<FILE'.",
                param=name,
            )
        if "\0" in value:
            raise InvalidInput(f"`{name}` is not UTF-8 text. Save it as that.", param=name)
        texts[name] = value.removeprefix("\ufeff")
    samples = form.getlist(_FILE)
    if len(samples) != 1 or not isinstance(samples[0], UploadFile):
        raise InvalidInput(
            f"Send one recording as the file `{_FILE}` of a multipart form, as curl does with "
            f"-F {_FILE}=@FILE. Voicebooth opens no path or URL.",
            param=_FILE,
        )
    return samples[0], texts
