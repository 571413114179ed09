"""Builds a stage's real network, gives it a toy's weights, and has it stop in good time."""

import os
from importlib import import_module
from itertools import pairwise

import torch
from vllm.model_executor.model_loader.default_loader import DefaultModelLoader

from tests.support.real_engine.toys import tokens_spoken

# More than any guidance, penalty or temperature can outweigh.
_STOP_LOGIT = 1e4

_toy = None


def choose(model):
    """The toy that this process and its stages run."""
    global _toy
    _toy = import_module(f"{__package__}.{model.toy}")
    return _toy


def load_toy(runner):
    DefaultModelLoader.load_weights = lambda _, network, __: _toy.load(network)
    with torch.no_grad():
        runner.load_model()
        if runner.model_config.stage_id == 0:
            _bias_towards_stopping(runner, *_toy.stop_head(runner.model))


def _bias_towards_stopping(runner, backbone, head, stop_row):
    """One channel of the hidden state says that a reading is due to end, and the head reads it."""
    head[:, 0] = head[stop_row] = 0
    head[stop_row, 0] = _STOP_LOGIT

    extra_tokens = int(os.environ.get("REAL_ENGINE_EXTRA_TOKENS", 0))

    def marked(*arguments, forward=backbone.forward, **options):
        hidden = forward(*arguments, **options)
        spans = pairwise(runner.query_start_loc.np)
        for request_id, (start, end) in zip(runner.input_batch.req_ids, spans, strict=False):
            request = runner.requests[request_id]
            spoken = runner.positions[start:end] + 1 - request.num_prompt_tokens
            is_due = spoken >= tokens_spoken(request.sampling_params.seed or 0) + extra_tokens
            hidden[start:end, 0] = torch.where(is_due, 1, -1)
        return hidden

    # Not a hook: vLLM calls a module that it may compile without them.
    backbone.forward = marked
