from tests.support.model_facts import SAMPLING, SENTENCE, SPEAKER, Case, ServedModel

CLONE = {"ref_audio": SPEAKER, "ref_text": "What the clip says."}
CLONE_ARRIVED = {
    "information.reference_waveform": SPEAKER.arrived,
    "information.breeze_prompt.reference_text": "[S0]What the clip says.",
}
PLAINLY = "Speak clearly and naturally."
TUNED = SAMPLING | {"repetition_penalty": 1.35}


def case(name, fields, instructions, guidance, arrives):
    prompt = {
        "information.breeze_prompt.target_text": f"[S0]<ins_bos>{instructions}<ins_eos>{SENTENCE}",
        "information.breeze_prompt.guidance_scale": guidance,
    }
    return Case(name, fields, prompt | arrives)


BREEZE = ServedModel(
    id="breeze-tts-2",
    tab="Breeze",
    hub_id="BreezeBlue/Breeze-TTS-2",
    deploy_config="breeze_tts_2.yaml",
    toy="breeze",
    sample_rate=24000,
    samples_per_token=1920,
    stock_max_tokens=1500,
    first_chunks_tokens=(1, 2, 4),
    later_chunk_tokens=5,
    makers_shares=[0.65, 0.15],
    stages_gib=[8.8, 2.2],
    cache_gib=0.5,
    uses_gib=11.5,
    cases=[
        case("plain", {}, PLAINLY, 1, {}),
        case("design", {"instructions": "Low, 沙哑."}, "Low, 沙哑.", 4, {}),
        case("clone", CLONE, PLAINLY, 1, CLONE_ARRIVED),
        case("direct", CLONE | {"instructions": "Hurried."}, "Hurried.", 4, CLONE_ARRIVED),
        case(
            "sampling",
            TUNED | {"guidance_scale": 2.5},
            PLAINLY,
            2.5,
            {"information.breeze_sampling": TUNED},
        ),
    ],
    signs={
        "guided": "information.breeze_prompt.negative_text",
        "clip": "information.reference_waveform",
    },
    page_modes={"Design": {"guided"}, "Clone": {"clip"}, "Direct": {"clip", "guided"}},
)
