"""Toy vocabularies for IndexTTS, in the real file formats, with a token for a byte or two."""

import base64
import io
import itertools
import string

import sentencepiece

INDEXTTS_25_VOCABULARY_SIZE = 58_836
# IndexTTS2 gets its numbers spelt out, and no English vocabulary takes these letter by letter.
NUMBER_WORDS = """zero one two three four five six seven eight nine ten eleven twelve teen twenty
thirty forty fifty sixty seventy eighty ninety hundred thousand million illion dollars percent"""


def sentencepiece_model():
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([string.ascii_letters]),
        model_type="char",
        user_defined_symbols=NUMBER_WORDS.upper().split(),
        model_writer=model,
        minloglevel=2,
    )
    return model.getvalue()


def tiktoken_ranks():
    singles = (bytes([byte]) for byte in range(256))
    pairs = map(bytes, itertools.product(range(256), repeat=2))
    pieces = itertools.islice(itertools.chain(singles, pairs), INDEXTTS_25_VOCABULARY_SIZE)
    return b"".join(
        b"%s %d\n" % (base64.b64encode(piece), rank) for rank, piece in enumerate(pieces)
    )
