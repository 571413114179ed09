import pytest
from hypothesis import given, settings

from tests.support.marked_texts import marked_texts, spoken_segments


@pytest.mark.parametrize(
    ("typed", "spoken"),
    [
        ("**Note:** bring water.", "Note: bring water."),
        ("**Note**: _a b_, __c__, ~~d~~, `e`, ***f***, ==g==", "Note: a b, c, d, e, f, g"),
        ('(*a*) "*b*" *(c)* **50%** _¿Qué?_ _a_/_b_', '(a) "b" (c) 50% ¿Qué? a/b'),
        ("un**believ**able, **B**old, *un*real", "unbelievable, Bold, unreal"),
        ("**注意：**带水。这是**重点**和*难点*内容", "注意：带水。这是重点和难点内容"),
        ("*it is 5*3 now* and **2**8 too**", "it is 5*3 now and 2**8 too"),
        ("*Wait [pause 1s] here.*", "Wait|here."),
        ("Don`t sign: ____", "Don't sign:"),
        ("## Title ##\n> One\n> two.\n>\n> > - Three", "Title|One two.|Three"),
        ("```python\nrun it\n```\nDone.", "run it|Done."),
        ("| Name | Age |\n|---|:-:|\n| Ann<br>Lee | **7** |", "Name, Age|Ann Lee, 7"),
        ("a | b\n--|--\nc | d", "a, b|c, d"),
        ("- [x] done[^1]\n- [ ] not", "done|not"),
        ('[a](https://x.org/a_(b) "T") [![b](b.svg)](docs/b.md) [c](#top)', "a b c"),
        ("It is under [this licence](LICENSE).", "It is under this licence."),
        ("See [this][1] and a[i][j].\n\n[1]: https://example.com", "See this and a[i][j]."),
        ("See [[Meeting notes|the notes]].", "See Meeting notes the notes."),
    ],
)
def test_typed_markup_is_not_spoken(typed, spoken):
    assert "|".join(spoken_segments(typed)) == spoken


@pytest.mark.parametrize(
    "typed",
    [
        *("5*3*2", "2 * 3", "2**8", "2 ** 8", "(a+b)*(c+d)", "a*b*c", "长*宽*高", "5 *3"),
        *("snake_case", "C#", "#1 fan", "*.txt or *.md", "COUNT(*)", "Dial *123#", "a 5* hotel"),
        *(">50% agreed", "|x| = |y|", "a == b", "~5 km", "[Ann]: Hello", "[Ann](sighs)"),
        *("1987. The year.", "You found <Iron Key>.", "[[ a_ *b* ˈc|d ]]", "<a_|*EY1*>"),
    ],
)
def test_sums_names_and_pronunciations_stay_as_typed(typed):
    assert spoken_segments(typed) == [typed]


def test_marks_are_not_spoken_where_a_cut_parts_them():
    line = "> _The ferry was late again. **Nobody on the quay minded. We all waited.**_\n"
    found = spoken_segments(line * 12, "indextts-2")
    assert all(text.endswith(".") for text in found)
    assert " ".join(found).split() == line.translate(dict.fromkeys(b">_*")).split() * 12


@pytest.mark.parametrize("pace", [0.25, 1])
@pytest.mark.parametrize("block", ["[[ həlˈoʊ, wˈɜːld. ðɪs ]]", f"[[ {'ˈɛ. ' * 49}]]"], ids=len)
def test_phonemes_are_never_split(block, pace):
    found = spoken_segments(f"we say {block} and " * 12, "piper", pace)
    assert sum(text.count(block) for text in found) == 12


@settings(max_examples=60, derandomize=True, deadline=None)
@given(marked_texts())
def test_every_typed_word_is_spoken_in_order_and_no_markup(marked):
    typed, words = marked
    assert " ".join(spoken_segments(typed)).replace(",", "").split() == words
