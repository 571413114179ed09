"""Every list of models and voices offers what the studio accepts."""

import pytest

from tests.api.asking import in_process


async def models_at(client, path):
    return {model["name"]: model for model in (await client.get(path)).json()["models"]}


@pytest.mark.parametrize("has_encoder", [False, True])
async def test_the_listening_form_offers_only_voices_that_can_speak(engines, has_encoder):
    async with in_process(engines, voxtral_encoder=has_encoder) as (client, _):
        models = await models_at(client, "/api/listening/choices")
        for name, model in models.items():
            for voice in model["voices"]:
                order = {"model": name, "text": "Hello.", "settings": {"voice": voice["value"]}}
                checked = await client.post("/api/text/segments", json=order)
                assert checked.is_success, (name, voice, checked.text)
            listed = (await client.get(f"/v1/audio/voices?model={name}")).json()["voices"]
            assert len(listed) == max(len(model["voices"]), 1)
    offered = {voice["value"] for voice in models["voxtral-tts"]["voices"]}
    assert ("piper-john" in offered) == has_encoder


async def test_both_forms_label_a_voice_with_its_language_where_a_model_has_several(engines):
    async with in_process(engines) as (client, _):
        for path in ("/api/listening/choices", "/api/compare/choices"):
            models = await models_at(client, path)
            labels = {voice["value"]: voice["label"] for voice in models["voxtral-tts"]["voices"]}
            assert (labels["fr_female"], labels["ar_male"]) == ("French Female", "Arabic Male")
            assert len(set(labels.values())) == len(labels)
            assert models["piper"]["voices"][0]["label"] == "LJ, American"
