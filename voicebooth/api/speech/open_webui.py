"""A second base URL for Open WebUI, which wants `voices` in another shape than vLLM-Omni's."""

from fastapi import APIRouter

from voicebooth.api.dependencies import Asker, TheStudio
from voicebooth.api.speech.routes import TheOrdering, create_speech, list_models, list_voices

router = APIRouter(prefix="/open-webui/v1/audio", include_in_schema=False)
router.add_api_route("/speech", create_speech, methods=["POST"])

_Choices = dict[str, list[dict[str, str]]]


@router.get("/voices")
def voices(person: Asker, studio: TheStudio, ordering: TheOrdering) -> _Choices:
    names = list_voices(person, studio, ordering).voices
    return {"voices": [{"id": name, "name": name} for name in names]}


@router.get("/models")
async def models(person: Asker, studio: TheStudio, ordering: TheOrdering) -> _Choices:
    listed = (await list_models(person, studio, ordering)).data
    return {"models": [{"id": model.id, "name": model.id} for model in listed if model.available]}
