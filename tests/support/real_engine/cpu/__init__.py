"""A CPU platform for vLLM-Omni, which has none. The entry points in `site/` name it."""

# All that the CPU changes in the settings that a GPU would get, for each stage.
CHANGES = {
    # Nothing is compiled, and there are no CUDA graphs.
    "enforce_eager": True,
    "compilation_config": {"mode": 0},
    # Most processors are slow at bfloat16, and its rounding differs from batch to batch.
    "dtype": "float32",
    # Room for every place of a toy to fill its context.
    "kv_cache_memory_bytes": 2**26,
    "attention_backend": None,
}
# Voxtral's codec has bfloat16 written into it.
CHANGES_BY_STAGE = {"audio_tokenizer": {"dtype": "bfloat16"}}


def for_the_cpu(settings):
    return settings | CHANGES | CHANGES_BY_STAGE.get(settings["model_stage"], {})


def vllm_platform():
    return f"{__name__}.platform.TorchOnlyPlatform"


def omni_platform():
    return f"{__name__}.omni_platform.TorchOnlyOmniPlatform"
