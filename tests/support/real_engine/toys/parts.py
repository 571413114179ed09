"""What the toys have in common."""

import json

import tokenizers
import torch
from transformers import PreTrainedTokenizerFast

WIDTH = 64
TRANSFORMER = {
    "hidden_size": WIDTH,
    "intermediate_size": WIDTH,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "head_dim": 32,
}


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


def byte_tokenizer():
    """It spends a token on every byte, which is more than the real ones do."""
    byte_level = tokenizers.pre_tokenizers.ByteLevel
    vocabulary = {symbol: rank for rank, symbol in enumerate(sorted(byte_level.alphabet()))}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, merges=[]))
    tokenizer.pre_tokenizer = byte_level(add_prefix_space=False)
    tokenizer.decoder = tokenizers.decoders.ByteLevel()
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer)


@torch.no_grad()
def randomised(network):
    """With weights that keep a signal's level, so that every input is heard in the output."""
    for name, weights in network.state_dict().items():
        if name.endswith("bias"):
            weights.zero_()
        elif name.endswith(("weight_g", "original0")):
            # The lengths of weights that are kept as a length and a direction.
            weights.fill_(1)
        elif weights.ndim > 1 and weights.is_floating_point():
            weights.normal_(std=weights[0].numel() ** -0.5)
    return network
