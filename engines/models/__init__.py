"""The request type of each model."""

from engines.models.breeze import BreezeRequest
from engines.models.gepard import GepardRequest
from engines.models.indextts import IndexTTS2Request, IndexTTS25Request
from engines.models.piper import PiperRequest
from engines.models.voxtral import VoxtralRequest
from engines.request import SpeechRequest

REQUEST_TYPES: dict[str, type[SpeechRequest]] = {
    kind.model: kind
    for kind in (
        BreezeRequest,
        IndexTTS2Request,
        IndexTTS25Request,
        VoxtralRequest,
        GepardRequest,
        PiperRequest,
    )
}
