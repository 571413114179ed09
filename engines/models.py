"""The request type of each model."""

from engines.breeze import BreezeRequest
from engines.gepard import GepardRequest
from engines.indextts import IndexTTS2Request, IndexTTS25Request
from engines.piper import PiperRequest
from engines.request import SpeechRequest
from engines.voxtral import VoxtralRequest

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
