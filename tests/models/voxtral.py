from tests.support.model_facts import ABSENT, SPEAKER, Case, ServedModel

VOICES = (
    *("casual_female", "casual_male", "cheerful_female", "neutral_female", "neutral_male"),
    *(
        f"{language}_{sex}"
        for language in ("fr", "es", "de", "it", "pt", "nl", "hi")
        for sex in ("female", "male")
    ),
    "ar_male",
)

VOXTRAL = ServedModel(
    id="voxtral-tts",
    tab="Voxtral",
    hub_id="mistralai/Voxtral-4B-TTS-2603",
    deploy_config="voxtral_tts.yaml",
    toy="voxtral",
    sample_rate=24000,
    samples_per_token=1920,
    stock_max_tokens=2048,
    first_chunks_tokens=(5,) * 5,
    later_chunk_tokens=25,
    voices=VOICES,
    makers_shares=[0.8, 0.1],
    stages_gib=[14.08, 1.92],
    cache_gib=4,
    uses_gib=15.5,
    cases=[
        *(Case(voice, {"voice": voice}, {"information.voice.0": voice}) for voice in VOICES),
        Case("guidance", {"cfg_alpha": 1.7}, {"sampling.extra_args.cfg_alpha": 1.7}),
        Case(
            "clone",
            {"ref_audio": SPEAKER},
            {"clips": [[SPEAKER.arrived, 24_000]], "information.voice": ABSENT},
        ),
    ],
    signs={"voice": "information.voice", "clip": "clips.0"},
    page_modes={"Preset": {"voice"}, "Clone": {"clip"}},
)
