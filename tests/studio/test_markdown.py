import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.marked_texts import marked_texts, spoken_segments
from voicebooth.studio.script.text_files import read_document


def read(source):
    return read_document(source.encode(), "notes.md")


@pytest.mark.parametrize(
    "source",
    [
        "You found <Iron Key>, <A Map>, <Table of contents> and <Note:this>.",
        "<Iron Key>\n\nMeet at <time> if a<b and c>d.",
        "1987. The year the mill closed.\n\n1990. The year it burned.\n\n2024.",
        "3) Third.\n\n7) Seventh.",
        "[Ann]: Hello\n\n[Bob]: yes/no\n\n[Cy]: Well...no\n\n[Di]: #1\n\n[Ann] left.",
        '[Ann]: Hello "you"\n\n[Bob](whispering) Come here.',
        "5*3*2, 2**8**2, (a+b)*(c+d)*e, 2 * 3 * 4, 长*宽*高 and width*height*depth",
        "snake_case_name, __init__.py, *.txt and *.md, C# and #1",
        ">50% agreed.",
        "Say [[ ɹˈɛd *a* _b_ <i> ]] and <read|R *EH1* D> [voice _a_].",
    ],
)
def test_prose_that_looks_like_markup_is_kept_as_it_is(source):
    assert (read(source).text, read(source).left_out) == (source, [])


@pytest.mark.parametrize(
    ("source", "paragraphs"),
    [
        ("One\n\n~~~\n\nTwo\n\n~~~\n\nThree\n\n~~~\n\nFour", "One|Two|Three|Four"),
        ("One\n~~~\nTwo (she said).\nMore.\n~~~\nThree", "One|Two (she said).\nMore.|Three"),
        ("One\n\n~~~ Later ~~~\n\nTwo\n\n~~~", "One|Later|Two"),
        ("---\nShe left.\n---\nTwo", "She left.|Two"),
        ("---\nAnn: Hello\nBob: Hi\n---\nTwo", "Ann: Hello\nBob: Hi|Two"),
        ("---\nann: Are you there?\n\n---\nTwo", "ann: Are you there?|Two"),
        ("---\nDate: Monday\n\nIt rained.\n\n---\nTwo", "Date: Monday|It rained.|Two"),
        ("One\n\n```py\nTwo\n\nThree", "One|Two|Three"),
        ("One <!-- two\n\nThree", "One two|Three"),
        ("<script>\n\nOne", "<script>|One"),
        ("| A |\n|---|\n| one | two |", "A|one, two"),
        ("| A | B |\n|-|-|\n| <a|EY1> | `x|y` |", "A, B|<a|EY1>, x|y"),
        ("1. One\n1. Two\n1. Three", "1. One|2. Two|3. Three"),
        ("**注意：**带水，这是*重点*内容。", "注意：带水，这是重点内容。"),
        ("**Step**2, *un*real, *it is 5*3 now*, ==this==", "Step2, unreal, it is 5*3 now, this"),
        ("See [[Meeting notes]], <ann@example.com>.", "See Meeting notes, ann@example.com."),
        ("> [!TIP]\n> One\n\n:::note\nTwo\n:::\n\n# Three {#three}", "TIP\nOne|note\nTwo|Three"),
        ("One\n\xa0\nTwo", "One|Two"),
    ],
)
def test_markup_goes_and_every_word_stays(source, paragraphs):
    assert (read(source).text.replace("\n\n", "|"), read(source).left_out) == (paragraphs, [])


@pytest.mark.parametrize(
    "top",
    [
        "--- \ntitle: Notes\n---\t\n",
        "\ufeff---\r\ntitle: Notes\r\n---\r\n",
        "\n\n---\n# Settings\n\nTitle: Dune: Part Two\ntags:\n- a\n...\n",
        "---\nsidebar_position: 2\n---\n",
        '+++\ntitle = "Notes"\n[extra]\nn = 1\n+++\n',
        "---\n" + "key: value\n" * 200 + "---\n",
    ],
    ids=lambda top: top[:20],
)
def test_front_matter_is_left_out_however_it_is_written(top):
    document = read(top + "Body.")
    assert (document.text, document.left_out) == ("Body.", ["Left out: the front matter."])


@pytest.mark.parametrize(
    ("source", "text", "left_out"),
    [
        (
            "---\ntitle: A\n---\n```\na\n```\nOne ![a cat](cat.png)\n\n~~~sh\nls\n~~~",
            "One",
            "the front matter, 2 code blocks and 1 image",
        ),
        ("One\n\n~~~\nx = f(1)\n~~~", "One", "1 code block"),
        ("```py\nOne\n\nTwo\n\n```js\nf()\n```", "One\n\nTwo", "1 code block"),
        ("````md\n```py\nx\n```\n````\nOne", "One", "1 code block"),
        ("<!-- One\n\nTwo <!-- a\n\nb --> three", "One\n\nTwo three", "1 comment"),
        ("<style>\na {}\n\nb {}\n</style>\nOne", "One", "1 code block"),
        ("<div>**One**</div><p>two<br>three", "One\n\ntwo\nthree", "4 HTML tags"),
        ("10<sup>3</sup> on the 1<sup>st</sup>", "10^3 on the 1st", "4 HTML tags"),
        ("[One](a/b) [[Page|two]]\n\n[x]: https://example.com", "One two", "3 links' addresses"),
        ("One[^a] ![[cat.png]]\n\n[^a]: Two", "One\n\nTwo", "1 image and 2 footnote marks"),
    ],
)
def test_what_is_left_out_is_told(source, text, left_out):
    assert (read(source).text, read(source).left_out) == (text, [f"Left out: {left_out}."])


def test_deep_nesting_loses_nothing():
    items = [f"item{depth}" for depth in range(30)]
    source = "".join(f"{'  ' * depth}- {item}\n" for depth, item in enumerate(items))
    assert spoken_segments(read(f"{source}\n{'>' * 40} end").text) == [*items, "end"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(marked_texts())
def test_every_word_is_spoken_in_order_and_no_markup(marked):
    source, words = marked
    assert " ".join(spoken_segments(read(source).text)).replace(",", "").split() == words


STRAY = [*"*_~`<>[]()|#-+!:=\n", "\n\n", "\n~~~\n", "\n---\n", "]: ", "<!--", "**", "\n> ", "\n7. "]
# Each of these brings a notice, which must excuse no word around it.
UNSPOKEN = ["![cat](cat.png)", "<!-- note -->", "<br>", "[^a]", "\n```sh\nls\n```\n", "](a/b)"]
# Where a word must stand for a notice to excuse its loss.
HIDING_PLACES = {
    "code block": r"(?s)(```|~~~).*?\n[ >]*\1",
    "image": r"!\[[^\]]*\]\([^)]*\)",
    "address": r"\]\([^)]*\)|\[\[[^\]|]*\||\[[^\]]*\]: .*",
    "comment": r"(?s)<!--.*?-->",
    "footnote mark": r"\[\^[^\]]*\]",
}
words_in = regex.compile(r"Word\d+").findall


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from([*STRAY, *UNSPOKEN, " "]), max_size=3), max_size=25))
def test_stray_marks_drop_no_word_outside_what_is_told_to_be_left_out(gaps):
    source = "".join(f"Word{n} {''.join(gap)}" for n, gap in enumerate(gaps)) + "Word99"
    document = read(source)
    excused = {
        word
        for kind, place in HIDING_PLACES.items()
        if kind in "".join(document.left_out)
        for hidden in regex.finditer(place, source, overlapped=True)
        for word in words_in(hidden[0])
    }
    kept = words_in(document.text)
    assert kept == [word for word in words_in(source) if word in kept or word not in excused]
