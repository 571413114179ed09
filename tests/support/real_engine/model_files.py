"""Model folders without weights, and toy tokenizers in the real file formats.

The toy tokenizers spend a token on every byte or two, which is more than the real ones do.
"""

import base64
import io
import itertools
import json
import string
from pathlib import Path
from types import SimpleNamespace

import sentencepiece
import soundfile
import tokenizers
from transformers import PreTrainedTokenizerFast

from tests.support.indextts_files import BPE_FILE, TIKTOKEN_FILE, write_indextts_files
from tests.support.served_models import MODELS

# vLLM's input processor needs a model that it can describe on a CPU. The stage sets its limits.
CARRIER = Path("carrier")
CARRIER_CONFIG = {
    "model_type": "llama",
    "architectures": ["LlamaForCausalLM"],
    "hidden_size": 64,
    "num_attention_heads": 2,
    "num_hidden_layers": 1,
    "vocab_size": 300_000,
    "max_position_embeddings": 65_536,
}
INDEXTTS_25_VOCABULARY_SIZE = 58_836
# IndexTTS2 gets its numbers spelt out, and no English vocabulary takes these letter by letter.
NUMBER_WORDS = """zero one two three four five six seven eight nine ten eleven twelve teen twenty
thirty forty fifty sixty seventy eighty ninety hundred thousand million illion dollars percent"""
VOXTRAL_FRAMES_PER_SECOND = 12.5


def write(model_id, folder):
    """Fill `folder`, unless it is a checkpoint that already has a config."""
    _write_config_and_tokenizer(CARRIER, CARRIER_CONFIG)
    if any((folder / name).exists() for name in ("config.json", "config.yaml")):
        return
    if config := MODELS[model_id].config:
        _write_config_and_tokenizer(folder, config)
    else:
        write_indextts_files(model_id, folder)
        write_indextts_vocabulary(folder)


def write_indextts_vocabulary(folder):
    for name, make in ((BPE_FILE, _sentencepiece_model), (TIKTOKEN_FILE, _tiktoken_ranks)):
        if (folder / name).exists():
            (folder / name).write_bytes(make())


def toy_tokenizer():
    byte_level = tokenizers.pre_tokenizers.ByteLevel
    vocabulary = {symbol: rank for rank, symbol in enumerate(sorted(byte_level.alphabet()))}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, merges=[]))
    tokenizer.pre_tokenizer = byte_level(add_prefix_space=False)
    tokenizer.decoder = tokenizers.decoders.ByteLevel()
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer)


def _write_config_and_tokenizer(folder, config):
    toy_tokenizer().save_pretrained(folder)
    (folder / "config.json").write_text(json.dumps(config))


def _sentencepiece_model():
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([string.ascii_letters]),
        model_type="char",
        user_defined_symbols=NUMBER_WORDS.upper().split(),
        model_writer=model,
        minloglevel=2,
    )
    return model.getvalue()


def _tiktoken_ranks():
    singles = (bytes([byte]) for byte in range(256))
    pairs = map(bytes, itertools.product(range(256), repeat=2))
    pieces = itertools.islice(itertools.chain(singles, pairs), INDEXTTS_25_VOCABULARY_SIZE)
    return b"".join(
        b"%s %d\n" % (base64.b64encode(piece), rank) for rank, piece in enumerate(pieces)
    )


class VoxtralTokenizer:
    """Stands in for `tekken.json`, which is gated: a token a byte, and one a frame of the clip."""

    @property
    def instruct(self):
        return self

    def encode_speech_request(self, request):
        tokens = list(request.input.encode())
        if request.ref_audio is None:
            return SimpleNamespace(tokens=tokens)
        samples, rate = soundfile.read(io.BytesIO(base64.b64decode(request.ref_audio)))
        frames = round(len(samples) / rate * VOXTRAL_FRAMES_PER_SECOND)
        clip = SimpleNamespace(audio_array=samples, sampling_rate=rate)
        return SimpleNamespace(tokens=[0] * frames + tokens, audios=[clip])
