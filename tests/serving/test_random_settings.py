"""Over seeded random settings, the real engine takes whatever we accept, and has room for it."""

import random

import pytest
from annotated_types import Ge, Gt, Le
from pydantic import TypeAdapter

from tests.support.served_models import MODELS
from tests.support.speaking import client_for, clip, listen, make_request
from voicebooth.core.errors import InvalidInput
from voicebooth.core.text import spoken_length
from voicebooth.facts import emotions, get_preset
from voicebooth.models import request_type

pytestmark = pytest.mark.engine

REQUESTS_PER_MODEL = 40
# IndexTTS's position tables, which the server does not check, and the rest of each prompt.
TEXT_POSITIONS, AUDIO_POSITIONS = 600, 1815
NOT_TEXT_TOKENS = {"indextts-2": 37, "indextts-2.5": 6}
PHRASES = [
    "The ferry leaves at dawn. ",
    "很久以前，山下住着一只狐狸。",
    "おはようございます、東京。",
    "¿Dónde está el niño? ",
    "صباح الخير يا صديقي. ",
    "नमस्ते दुनिया। ",
    "It cost $7,777,777.77 on 12/31/1999, up 45%. ",
    "(laugh) [笑] xuan4 <read|R EH1 D> ",
    "🙂🎉 ½ ™ ± ",
    '"Quoted" \\ {braces} <b>a_b@c.de</b>\n\t',
    "\x00\u200b\ufeff\u202e",
    "...",
    "a",
]


def some_text(draw, longest):
    """One phrase or a mixture, as often at the very limit as below it."""
    phrases = draw.sample(PHRASES, draw.choice([1, 1, 3]))
    length = draw.choice([1, draw.randint(1, longest), longest, longest])
    text = "".join(draw.choices(phrases, k=length))[:length]
    while spoken_length(text) > length and len(text) > 1:
        text = text[: -1 - (spoken_length(text) - length) // 8]
    return text


def some_number(draw, field, whole):
    """Either end of the field's own range, or a value between."""
    bounds = {type(bound): bound for bound in field.metadata}
    low = bounds[Ge].ge if Ge in bounds else bounds[Gt].gt + 1e-9
    high = bounds[Le].le if Le in bounds else 2048
    return draw.choice([low, high, draw.randint(low, high) if whole else draw.uniform(low, high)])


def some_value(draw, preset, name, field):
    match name:
        case "ref_audio" | "emo_audio":
            limits = preset.reference.shortest_s, preset.reference.longest_s
            duration_s = draw.choice([*limits, draw.uniform(*limits)])
            return clip(duration_s, rate_hz=draw.choice([8000, 22_050, 24_000, 48_000]))
        case "emo_vector":
            return [draw.choice([0, 1.2, draw.uniform(0, 1.2)]) for _ in range(8)]
        case "emotion":
            return draw.choice(list(emotions().presets))
        case "voice":
            return draw.choice([*MODELS[preset.id].voices, "default"]).title()
        case "reading":
            return draw.choice(["auto", "spell", "off"])
        case "lang":
            return draw.choice(["zh", "en", "ja", "es", "ar", "zhen"])
    described = TypeAdapter(field.annotation).json_schema()
    match described.get("anyOf", [described])[0]["type"]:
        case "boolean":
            return draw.random() < 0.5
        case "string":
            return some_text(draw, 600)
        case kind:
            return some_number(draw, field, whole=kind == "integer")


def accepted_requests(model):
    """Fields are drawn without regard to our rules, which alone decide what is sent."""
    draw, preset = random.Random(model), get_preset(model)
    while True:
        fields = {
            name: some_value(draw, preset, name, field)
            for name, field in request_type(model).model_fields.items()
            if name != "text" and (field.is_required() or draw.random() < 0.35)
        }
        try:
            text = some_text(draw, preset.longest_request)
            request = make_request(model, text, encoder=True, **fields)
            yield request.sending(request.sent)
        except InvalidInput:
            continue


async def test_the_server_takes_whatever_we_accept(engine, model):
    requests, before, tried = accepted_requests(model), len(engine.requests), set()
    async with client_for(model, engine.url, key=engine.key) as client:
        for _ in range(REQUESTS_PER_MODEL):
            request = next(requests)
            heard = await listen(client, request)
            assert heard.error is None, (heard.error, request)
            tried |= request.model_fields_set
    assert tried == request_type(model).model_fields.keys()

    arrivals, replay = engine.requests[before:], accepted_requests(model)
    assert len(arrivals) == REQUESTS_PER_MODEL
    for arrived, request in zip(arrivals, replay, strict=False):
        cap, prompt = arrived["sampling"]["max_tokens"], arrived["prompt_tokens"]
        assert cap == request.token_cap, request
        assert prompt + cap <= engine.stages[0]["max_model_len"], request
        if model in NOT_TEXT_TOKENS:
            assert prompt - NOT_TEXT_TOKENS[model] <= TEXT_POSITIONS, request
            assert cap <= AUDIO_POSITIONS, request
