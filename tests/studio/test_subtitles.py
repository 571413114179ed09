import pytest

from voicebooth.core.errors import InvalidInput
from voicebooth.studio.script.text_files import read_document
from voicebooth.studio.takes.captions import Cue, captions

SRT = """1
00:00:01,000 --> 00:00:03,000
{\\an8}<i>The ferry was late,
and nobody</i>

2
00:00:03,100 --> 00:00:05,000 X1:10 X2:20
<font color="red">seemed to mind.</font>

3
00:00:09,000 --> 00:00:11,000
- When was that?
- It was in
1987
"""
VTT = """WEBVTT - Ferry
Kind: captions

STYLE
::cue { color: red }

opening
00:01.000 --> 00:03.000 align:start position:10%
<v.loud Ann>The <00:01.500>ferry <00:02.000>was late,
and <c.red>nobody</c>

NOTE Check this
with Bob.

00:03.100 --> 00:05.000
seemed&nbsp;to mind.

the question
00:09.000 --> 00:10.000
When was that?

00:10.000 --> 00:11.000
<v Bob>It was in
1987
"""
ASS = r"""[Script Info]
Title: Ferry

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:10.00,0:00:11.00,Default,Bob,0,0,0,,It was in\h1987{or 88?}
Dialogue: 0,0:00:01.00,0:00:03.00,Default,Ann,0,0,0,,{\i1}The ferry was late,\Nand nobody
Dialogue: 1,0:00:01.00,0:00:03.00,Default,Ann,0,0,0,,{\blur2}The ferry was late,\Nand nobody
Comment: 0,0:00:02.00,0:00:03.00,Default,,0,0,0,,Check this
Dialogue: 0,0:00:02.00,0:00:03.00,Default,,0,0,0,,{\p1}m 0 0 l 9 9
Dialogue: 0,0:00:03.10,0:00:05.00,Default,Ann,0,0,0,,seemed to mind.
Dialogue: 0,0:00:09.00,0:00:10.00,Default,Ann,0,0,0,,When was that?
"""
WORDS = "The ferry was late, and nobody seemed to mind.\n\nWhen was that?\n\nIt was in 1987"


def read(source, name="film.srt"):
    return read_document(source.encode(), name)


def cues(*texts):
    return "".join(
        f"{n + 1}\n00:00:0{n},000 --> 00:00:0{n},900\n{text}\n\n" for n, text in enumerate(texts)
    )


@pytest.mark.parametrize("saved_as", ["", ".txt"])
@pytest.mark.parametrize(
    ("source", "suffix", "left_out"),
    [
        (SRT, ".srt", "the times of 3 cues"),
        (VTT, ".vtt", "1 comment, the times of 4 cues and 2 speakers' labels"),
        (ASS, ".ass", "2 comments, the times of 4 cues, 1 repeated line and 1 drawing"),
    ],
    ids=["srt", "vtt", "ass"],
)
def test_cues_are_read_as_sentences(source, suffix, left_out, saved_as):
    document = read(source, "film" + (saved_as or suffix))
    assert (document.text, document.left_out) == (WORDS, [f"Left out: {left_out}."])


@pytest.mark.parametrize(
    ("old", "new"),
    [("\n", " \r\n"), ("\n\n", "\n"), (",000", ""), (" --> ", "->"), ("00:00:", "0:0:")],
)
def test_subtitles_typed_by_hand_give_the_same_words(old, new):
    assert read(SRT.replace(old, new)).text == WORDS


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (cues("3", "2", "", "1"), "3 2 1"),
        (cues("No.", "No."), "No. No."),
        (cues("Take <Iron Key> {now}", "[door slams]"), "Take <Iron Key> {now} [door slams]"),
        (cues("I thought...", "...you knew.", "♪ La la ♪"), "I thought you knew. La la"),
        (cues("It is", "-5 outside."), "It is -5 outside."),
        ("The Ferry\n\n" + cues("Hello."), "The Ferry\n\nHello."),
        (
            "WEBVTT\n\n00:01.000 --> 00:02.000\n \nso<00:01.500><c> we</c>\n\n"
            "00:02.000 --> 00:03.000\nso we\nwalked<00:02.500><c> home</c>\n",
            "so we walked home",
        ),
    ],
)
def test_each_word_is_read_once(source, words):
    assert read(source).text == words


@pytest.mark.parametrize("format", ["srt", "vtt"])
def test_our_own_captions_are_read_back(format):
    text = "Fish & chips cost 5 < 6, " * 6 + "she said."
    assert read(captions([Cue(0, 20, text)], format), f"take.{format}").text == text


def test_times_in_prose_or_in_markdown_do_not_make_subtitles():
    assert read("Open 09:00 -> 17:00 daily.", "a.txt").text == "Open 09:00 -> 17:00 daily."
    assert read("Hours\n09:00 -> 17:00", "a.txt").text == "Hours\n09:00 -> 17:00"
    assert "00:00:00,000" in read(cues("Hello."), "about-subtitles.md").text


@pytest.mark.parametrize(
    ("source", "cause"),
    [("Hello.", "no cue"), ("WEBVTT\n", "no text"), (ASS.replace("0:00:10.00", "x"), "damaged")],
    ids=["no times", "no cues", "bad time"],
)
def test_subtitles_that_cannot_be_read_are_refused_with_the_cause(source, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(source)
