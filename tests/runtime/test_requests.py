"""Each model's rules. `tests/serving` checks the same requests against the real server."""

import base64
import io
import math

import pytest
import soundfile
from pydantic import ValidationError

from tests.support.served_models import MODELS, VOXTRAL_VOICES
from tests.support.speaking import SENTENCE, clip, make_request
from voicebooth.core.errors import InvalidInput
from voicebooth.facts import get_preset

BREEZE, VOXTRAL, GEPARD = "breeze-tts-2", "voxtral-tts", "gepard"
INDEX_2, INDEX_25 = "indextts-2", "indextts-2.5"
HAPPY = (0.5, 0, 0, 0, 0, 0, 0, 0)

every_model = pytest.mark.parametrize("model", MODELS)
both_indextts = pytest.mark.parametrize("model", [INDEX_2, INDEX_25])


def body(model, text=SENTENCE, **fields):
    return make_request(model, text, **fields).body()


def extras(model, text=SENTENCE, **fields):
    return body(model, text, **fields)["extra_params"]


def refusal(model, text=SENTENCE, **fields):
    with pytest.raises(InvalidInput) as caught:
        make_request(model, text, **fields)
    return caught.value


@every_model
def test_a_preset_has_the_rate_and_frame_size_of_its_model(model):
    preset, served = get_preset(model), MODELS[model]
    assert (preset.hub_id, preset.rate_hz) == (served.hub_id, served.sample_rate)
    assert preset.samples_per_token == served.samples_per_token


@every_model
def test_every_request_streams_pcm_with_a_seed_and_a_cap_and_names_no_model(model):
    sent = body(model, seed=0)
    assert (sent["stream_format"], sent["response_format"], sent["seed"]) == ("sse", "pcm", 0)
    assert sent["max_new_tokens"] > MODELS[model].tokens_to_say(SENTENCE)
    assert not {"model", "language"} & sent.keys()
    assert None not in sent.values()


@every_model
def test_a_request_cannot_be_changed(model):
    with pytest.raises(ValidationError):
        make_request(model).seed = 8


@every_model
@pytest.mark.parametrize("text", ["", " \n\t", "\u3000", "word " * 1000, "\ud800"])
def test_blank_endless_or_broken_text_is_refused(model, text):
    assert refusal(model, text).param == "text"


@every_model
@pytest.mark.parametrize("seed", [-1, 2**53, 1.5, True, "soon", None])
def test_a_seed_is_a_whole_number_that_javascript_can_hold(model, seed):
    assert refusal(model, seed=seed).param == "seed"


@pytest.mark.parametrize(
    ("model", "name", "value"),
    [
        (BREEZE, "language", "en"),
        (BREEZE, "speed", 1.5),
        (BREEZE, "voice", "S1"),
        (INDEX_2, "ref_text", "Hello."),
        (INDEX_2, "repetition_penalty", 2),
        (INDEX_2, "speed", 1.5),
        (INDEX_2, "lang", "en"),
        (INDEX_2, "text_normalization", True),
        (INDEX_25, "language", "en"),
        (INDEX_25, "instructions", "Softly."),
        (VOXTRAL, "temperature", 0.5),
        (VOXTRAL, "speed", 1.5),
        (VOXTRAL, "ref_text", "Hello."),
        (GEPARD, "speed", 1.5),
        (GEPARD, "temperature", 0.5),
        (GEPARD, "ref_audio", clip()),
    ],
)
def test_a_setting_that_the_model_would_ignore_is_refused_by_name(model, name, value):
    error = refusal(model, **{name: value})
    assert error.param == name
    assert f"does not use `{name}`" in error.message


@pytest.mark.parametrize(
    ("model", "name", "values"),
    [
        (BREEZE, "guidance_scale", [0, -1, 1e300]),
        (BREEZE, "temperature", [-0.1]),
        (BREEZE, "top_k", [-2, 1.5]),
        (BREEZE, "top_p", [0, 1.1]),
        (BREEZE, "repetition_penalty", [0, 1e300]),
        (BREEZE, "max_new_tokens", [0, 1501]),
        (INDEX_2, "temperature", [-0.1]),
        (INDEX_2, "top_k", [-2, 1.5]),
        (INDEX_2, "top_p", [0, 1.1]),
        (INDEX_2, "emo_alpha", [-0.1, 1.1]),
        (INDEX_2, "vector_alpha", [-0.1, 1.1]),
        (INDEX_2, "max_new_tokens", [0, 1816]),
        (INDEX_25, "speed", [0.49, 2.01]),
        (INDEX_25, "lang", ["fr"]),
        (VOXTRAL, "cfg_alpha", [-1]),
        (VOXTRAL, "voice", ["default", "alloy"]),
        (GEPARD, "voice", ["alloy"]),
    ],
)
def test_a_value_out_of_range_is_refused_by_name(model, name, values):
    for value in [*values, math.nan, math.inf, True, "high"]:
        assert refusal(model, **{name: value}).param == name, value


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (BREEZE, "ref_audio"),
        (VOXTRAL, "ref_audio"),
        (INDEX_2, "ref_audio"),
        (INDEX_25, "emo_audio"),
    ],
)
@pytest.mark.parametrize(
    "value", ["file:///voice.wav", "https://example.com/voice.wav", clip(0.9), clip(30.1)]
)
def test_a_clip_is_audio_of_a_usable_length_and_never_an_address(model, name, value):
    assert refusal(model, encoder=True, **{name: value}).param == name


def test_a_clip_travels_inline_and_unchanged():
    voice = clip(2, rate_hz=16_000)
    scheme, _, data = body(INDEX_2, ref_audio=voice)["ref_audio"].partition(",")
    samples, rate_hz = soundfile.read(io.BytesIO(base64.b64decode(data)), dtype="int16")
    assert (scheme, rate_hz, samples.tobytes()) == ("data:audio/wav;base64", 16_000, voice.pcm16())


def test_the_cap_follows_the_length_of_the_text():
    short, long = (body(GEPARD, text)["max_new_tokens"] for text in ("Hi.", SENTENCE * 7))
    assert short < 120
    assert long == 1000


@pytest.mark.parametrize(
    ("fields", "guidance", "places"),
    [
        ({"instructions": "Warm."}, 4, 2),
        ({"ref_audio": clip(), "ref_text": "Hello."}, 1, 1),
        ({"ref_audio": clip(), "ref_text": "Hello.", "instructions": "Warm."}, 4, 2),
        ({"instructions": "Warm.", "guidance_scale": 1}, 1, 1),
    ],
)
def test_breeze_guidance_follows_the_mode_and_takes_a_second_place(fields, guidance, places):
    assert extras(BREEZE, **fields)["guidance_scale"] == guidance
    assert make_request(BREEZE, **fields).weight == places


def test_breeze_leaves_blank_fields_out():
    sent = body(BREEZE, instructions=" ", ref_text="", ref_audio=None)
    assert not {"instructions", "ref_text", "ref_audio", "voice"} & sent.keys()


def test_breeze_needs_a_clip_and_its_transcript_together():
    assert refusal(BREEZE, ref_audio=clip(), ref_text=" ").param == "ref_text"
    assert refusal(BREEZE, ref_text="Hello.").param == "ref_audio"


def test_a_long_clip_shortens_what_breeze_can_say():
    text = SENTENCE * 11
    caps = [
        body(BREEZE, text, ref_audio=clip(seconds), ref_text="Hello.")["max_new_tokens"]
        for seconds in (2, 30)
    ]
    assert caps[0] - caps[1] == 28 * 12.5


def test_a_prompt_that_fills_the_context_of_breeze_is_refused():
    assert "no room" in refusal(BREEZE, instructions="温柔" * 300, text=SENTENCE * 3).message


def test_a_designed_voice_is_kept_by_cloning_it():
    designed = make_request(BREEZE, instructions="Warm.", top_k=9)
    cloned = designed.cloned_from(clip(), "Hello.")
    assert (designed.invents_voice, cloned.invents_voice) == (True, False)
    assert (cloned.ref_text, cloned.instructions, cloned.top_k) == ("Hello.", "Warm.", 9)


@both_indextts
def test_indextts_needs_a_clip_of_no_more_than_it_uses(model):
    assert "needs a voice" in refusal(model, ref_audio=None).message
    assert "1 to 15 s" in refusal(model, ref_audio=clip(16)).message


@both_indextts
@pytest.mark.parametrize(
    ("fields", "sent"),
    [
        ({}, {}),
        ({"emo_text": "Afraid."}, {"use_emo_text": True, "emo_text": "Afraid.", "emo_alpha": 0.6}),
        ({"use_emo_text": True}, {"use_emo_text": True, "emo_alpha": 0.6}),
        ({"emo_audio": clip()}, {"emo_audio": clip().data_url, "emo_alpha": 0.65}),
        ({"emotion": "sad"}, {"emo_vector": [0, 0, 0.75, 0, 0, 0, 0, 0], "emo_alpha": 0.65}),
        (
            {"emotion": " Sad", "emo_alpha": 0, "use_random": True},
            {"emo_vector": [0, 0, 0.75, 0, 0, 0, 0, 0], "emo_alpha": 0, "use_random": True},
        ),
    ],
)
def test_each_source_of_emotion_sends_only_its_own_fields(model, fields, sent):
    params = extras(model, **fields)
    assert {name: params[name] for name in params if name.startswith(("emo", "use"))} == sent


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        ({"emo_audio": clip(), "emo_vector": HAPPY}, "emo_vector"),
        ({"emo_vector": HAPPY, "emo_text": "Afraid."}, "emo_text"),
        ({"emo_vector": HAPPY, "emotion": "sad"}, "emotion"),
        ({"emo_text": "Afraid.", "use_emo_text": False}, "emo_text"),
        ({"emo_alpha": 0.5}, "emo_alpha"),
        ({"emo_audio": clip(), "use_random": True}, "use_random"),
        ({"balance_emotion": False}, "balance_emotion"),
        ({"emotion": "peckish"}, "emotion"),
    ],
)
def test_an_emotion_setting_that_would_be_lost_is_refused_by_name(fields, name):
    assert f"`{name}`" in refusal(INDEX_2, **fields).message


@pytest.mark.parametrize("vector", [HAPPY[:7], (*HAPPY, 0), (1.3, *HAPPY[1:]), (math.nan,) * 8])
def test_a_vector_is_eight_numbers_in_range(vector):
    assert "emo_vector" in refusal(INDEX_2, emo_vector=vector).message


@pytest.mark.parametrize("separator", [",", ", ", " , ", ";", " ", "\t"])
def test_a_typed_vector_may_use_any_separator(separator):
    typed = f"[{separator.join(map(str, HAPPY))}]"
    assert make_request(INDEX_2, emo_vector=typed).emo_vector == HAPPY


def test_a_vector_is_weighted_and_limited_as_the_makers_do():
    weights = [0.9375, 0.875, 1, 1, 0.9375, 0.9375, 0.6875, 0.5625]
    gentle, strong = (extras(INDEX_2, emo_vector=[level] * 8) for level in (0.1, 1.2))
    assert gentle["emo_vector"] == pytest.approx([0.1 * weight for weight in weights])
    assert strong["emo_vector"] == pytest.approx([0.8 * w / sum(weights) for w in weights])


def test_an_expert_can_send_a_vector_as_it_is():
    assert extras(INDEX_2, emo_vector=[1.2] * 8, balance_emotion=False)["emo_vector"] == [1.2] * 8


@both_indextts
@pytest.mark.parametrize("text", ["🙂" * 200, "नमस्ते" * 50, "a\u200b" * 170])
def test_text_that_could_pass_the_position_table_of_indextts_is_refused(model, text):
    assert refusal(model, text).param == "text"


@pytest.mark.parametrize("text", ["مرحبا " * 32, "ありがとう" * 36, "你好" * 45, "piñón " * 60])
def test_the_longest_text_of_each_language_fits_the_position_table(text):
    assert body(INDEX_25, text)["input"] == text.strip()


def test_the_prompts_budget_counts_the_words_that_symbols_became():
    request = make_request("breeze-tts-2", "<b>a_b@c.de</b> " * 8, reading="spell")
    request = request.sending(request.sent)
    assert request.prompt_tokens > len(request.sent.text) > len(request.text)


def test_indextts_2_gets_its_numbers_spelt_out():
    assert body(INDEX_2, "I have 12 cats.")["input"] == "I have twelve cats."


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Good morning.", "en"),
        ("早上好。", "zh"),
        ("请打开 Python。", "zhen"),
        ("おはようございます。", "ja"),
        ("¿Qué tal?", "es"),
        ("صباح الخير", "ar"),
    ],
)
def test_indextts_25_always_gets_a_language(text, language):
    assert extras(INDEX_25, text)["lang"] == language
    assert extras(INDEX_25, text, lang="JA")["lang"] == "ja"


@pytest.mark.parametrize(
    ("text", "fields", "sent", "by_server"),
    [
        ("I have 12 cats.", {}, "I have twelve cats.", False),
        ("I have 12 cats.", {"reading": "off"}, "I have 12 cats.", True),
        ("Tengo 12 gatos.", {"reading": "off"}, "Tengo 12 gatos.", False),
        ("I have 12 cats.", {"text_normalization": False}, "I have 12 cats.", False),
        ("I <read|R EH1 D> 12 books.", {}, "I <read|R EH1 D> twelve books.", False),
        ("Tengo 12 gatos.", {"lang": "es"}, "Tengo doce gatos.", False),
    ],
)
def test_the_server_normalises_only_what_we_leave_to_it(text, fields, sent, by_server):
    request = body(INDEX_25, text, **fields)
    assert (request["input"], request["extra_params"]["text_normalization"]) == (sent, by_server)


def test_voxtral_has_twenty_voices_in_any_letter_case():
    assert sorted(voice.name for voice in get_preset(VOXTRAL).voices) == sorted(VOXTRAL_VOICES)
    assert body(VOXTRAL, voice="FR_Male ")["voice"] == "fr_male"
    assert body(VOXTRAL)["voice"] in VOXTRAL_VOICES


def test_voxtral_clones_only_with_its_encoder_and_without_a_voice():
    assert "encoder" in refusal(VOXTRAL, ref_audio=clip()).message
    assert refusal(VOXTRAL, encoder=True, ref_audio=clip(), voice="fr_male").param == "voice"
    assert "voice" not in body(VOXTRAL, encoder=True, ref_audio=clip())


def test_gepard_gets_only_its_text_once_a_seed_and_a_cap():
    sent = body(GEPARD, "Hi.", voice="Default")
    assert sent.keys() == {"input", "seed", "max_new_tokens", "stream_format", "response_format"}
    assert sent["input"] == "Hi."
