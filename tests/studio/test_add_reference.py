"""A recording that comes with an order, for a model that needs its words and one that does not."""

import io

import pytest

from tests.api.asking import recording
from voicebooth.core.errors import InvalidInput
from voicebooth.core.people import OWNER
from voicebooth.models import request_type


class WordsOptional(request_type("breeze-tts-2")):
    needs_transcript = False


def add(studio, kind, duration_s, transcript):
    source = io.BytesIO(recording(duration_s))
    return studio.add_reference(OWNER, source, kind, "ref_audio", label="a", transcript=transcript)


@pytest.mark.parametrize(
    ("duration_s", "given", "kept"), [(3, "", ""), (3, "Words.", "Words."), (35, "All.", "")]
)
async def test_an_optional_transcript_is_kept_while_it_matches(studio, duration_s, given, kept):
    clip = await add(studio, WordsOptional, duration_s, given)
    assert (clip.transcript, clip.cut) == (kept, duration_s > 30)


async def test_a_cut_clip_whose_words_are_needed_is_refused_and_leaves_no_file(studio):
    with pytest.raises(InvalidInput, match="would not match a part"):
        await add(studio, request_type("breeze-tts-2"), 35, "All.")
    assert not list((studio.settings.data_dir / "clips").rglob("*.flac"))


async def test_a_transcript_that_is_not_unicode_is_refused(studio):
    with pytest.raises(InvalidInput, match="not valid Unicode"):
        await add(studio, request_type("breeze-tts-2"), 3, "caf\udce9")
