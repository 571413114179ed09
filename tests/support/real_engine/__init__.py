"""vLLM-Omni's real engine on a CPU, with toy weights. They make noise, not the models' sound.

`cpu/` gives it a platform, and `toys/` its models. docs/developing/testing.md lists what they
replace.

`./vllm` is a drop-in for the `vllm` command. Tests import `launch` and `toys`; every other module
runs in the engine's environment. These variables steer it:

    REAL_ENGINE_HUB           stands for the hub's cache, where the toys are written
    REAL_ENGINE_DIR           the folder to work in, where `record.jsonl` is written
    REAL_ENGINE_ENCODER       if set, Voxtral's checkpoint has its encoder
    REAL_ENGINE_EXTRA_TOKENS  makes every reading that much longer
    REAL_ENGINE_PYTHON        the engine's interpreter; `.venv-engine` by default
"""
