"""OpenAI's speech API, with vLLM-Omni's names for a model's own settings."""
