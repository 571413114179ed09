"""vLLM-Omni's real serving code, with no GPU and no weights.

The command line, deploy resolver, routes, validation and speech adapters are its own. Only the GPU
stages, which speak a tone, and the tokenizer files are stood in.

`./vllm` is a drop-in for the `vllm` command. Tests import `launch`; every other module runs in the
engine's environment. These variables steer it:

    REAL_ENGINE_DIR       the folder to work in, where `record.jsonl` is written
    REAL_ENGINE_ENCODER   if set, Voxtral's checkpoint has its encoder
    REAL_ENGINE_PYTHON    the engine's interpreter; `.venv-engine` by default
"""
