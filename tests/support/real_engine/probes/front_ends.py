"""Puts the requests in in.json through an IndexTTS model's text front end, and writes out.json.

The real bpe.model cannot be had here. A toy one stands in, with the characters that it is said to
know: Chinese ones, A to Z, the tone digits and six marks.
"""

import json
import string
from pathlib import Path

import sentencepiece
from vllm_omni.model_executor.models.indextts2.text_processing_v2_5 import normalize_indextts25_text
from vllm_omni.model_executor.models.indextts2.utils.front import TextTokenizer

KNOWN = [*string.ascii_uppercase, *"12345,.!?'-", *map(chr, range(0x4E00, 0xA000))]


def through_indextts_2(requests):
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(KNOWN),
        model_prefix="toy",
        model_type="char",
        vocab_size=len(KNOWN) + 4,
        character_coverage=1,
        normalization_rule_name="identity",
        minloglevel=2,
    )
    tokenizer = TextTokenizer("toy.model")
    for request in requests:
        ids = tokenizer.encode(request["text"])
        yield {
            "words": tokenizer.sp_model.Decode(ids),
            "unknown": ids.count(tokenizer.unk_token_id),
        }


def through_indextts_25(requests):
    for request in requests:
        yield {"words": normalize_indextts25_text(request.pop("text"), **request)}


job = json.loads(Path("in.json").read_text())
through = through_indextts_2 if job["model"] == "indextts-2" else through_indextts_25
Path("out.json").write_text(json.dumps(list(through(job["requests"]))))
