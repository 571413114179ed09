import io
from itertools import pairwise

import av
import pytest

from voicebooth.core.errors import InvalidInput
from voicebooth.studio.takes.captions import Cue, captions

LONG = (
    "The ferry was late again, and nobody on the quay seemed to mind. A boy sold oranges. When it "
    "came at last, we all stood up together and began to look for our tickets in the failing light."
)


def played(cues, format):
    """(start, end, text) of each caption, as FFmpeg shows it."""
    with av.open(io.BytesIO(captions(cues, format).encode())) as file:
        return [
            (packet.pts / 1000, (packet.pts + packet.duration) / 1000, caption.dialogue.decode())
            for packet in file.demux()
            if packet.size
            for caption in packet.decode()
        ]


def test_each_format_has_its_own_header_and_times():
    cues = [Cue(0, 1.5, "Hello."), Cue(3599.9996, 3723.25, "I <read|R EH1 D> it.")]
    assert captions(cues, "srt") == (
        "1\n00:00:00,000 --> 00:00:01,500\nHello.\n\n2\n01:00:00,000 --> 01:02:03,250\nI read it.\n"
    )
    assert captions(cues[:1], "vtt") == "WEBVTT\n\n00:00:00.000 --> 00:00:01.500\nHello.\n"


@pytest.mark.parametrize("format", ["srt", "vtt"])
def test_a_long_segment_becomes_short_captions_that_fill_its_time(format):
    shown = played([Cue(10, 22, LONG)], format)
    assert " ".join(text for *_, text in shown).split() == LONG.split()
    assert (shown[0][0], shown[-1][1]) == (10, 22)
    assert all(first[1] == second[0] for first, second in pairwise(shown))
    for start_s, end_s, text in shown:
        assert text.count("\n") <= 1
        assert max(map(len, text.splitlines())) <= 46
        assert end_s - start_s == pytest.approx(12 * len(text) / len(LONG), abs=0.1)


def test_chinese_captions_are_short_too():
    text = "今天早上下了一场大雨，路上的行人很少。我们决定留在家里看书！" * 3
    shown = [text for *_, text in played([Cue(0, 20, text)], "srt")]
    assert "".join(shown).replace("\n", "") == text
    assert max(len(line) for each in shown for line in each.splitlines()) <= 22


@pytest.mark.parametrize("format", ["srt", "vtt"])
@pytest.mark.parametrize(
    "text",
    ["<script>alert(1)</script>", "<i>a</i> &amp; b", "a\n\n00:00:05,000 --> 00:00:06,000\nb"],
)
def test_users_text_stays_text(format, text):
    ((_, _, shown),) = played([Cue(0, 1, text)], format)
    assert shown.replace("\u2060", "").split() == text.split()


def test_an_unknown_format_is_refused():
    with pytest.raises(InvalidInput, match="srt or vtt"):
        captions([], "ass")
