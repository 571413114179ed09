"""Files in the shapes that webMUSHRA's versions write. The people and their scores are made up."""

import pytest

from voicebooth.core.errors import InvalidInput
from voicebooth.listening.methods import Method
from voicebooth.listening.reports.ratings import read_ratings

MUSHRA = "trial_id,rating_stimulus,rating_score,rating_time,rating_comment"
LIKERT = "trial_id,stimuli_rating,stimuli,rating_time"


def mushra_file(questions, *sessions):
    """A session is its answers, and the ids of its trials as one letter each."""
    lines = [f"session_test_id,{questions}{MUSHRA}"]
    for answers, trials in sessions:
        lines += [
            f"demo,{answers}{trial},{stimulus},{score},900,"
            for trial in trials
            for stimulus, score in (("reference", 100), ("C1", 40))
        ]
    return "\n".join(lines)


def likert_file(*scores):
    """Sessions of two stimuli. Older versions put spaces round each score."""
    rows = [f'demo,30,a," {score} ",C{n % 2},700' for n, score in enumerate(scores)]
    return "\n".join([f"session_test_id,age,{LIKERT}", *rows])


WOMAN, MAN = "30,female,", "41,male,"
PANELS = {
    "no session column": (
        mushra_file("email,age,", ("a@example.org,30,", "ab"), ("b@example.org,30,", "ba")),
        [2, 2],
        "2 listeners were told apart by the questionnaire's `email`",
    ),
    "an empty session column": (
        mushra_file("nickname,session_uuid,", ("Ann,,", "aa"), ("Bo,,", "ab")),
        [2, 2],
        "`nickname`",
    ),
    "one named person twice, with another comment": (
        mushra_file("name,feedback,", ("Ann,,", "ab"), ("Bo,,", "ab"), ("ann,Fine,", "ab")),
        [4, 2],
        "count as one listener",
    ),
    "one person under two session ids": (
        mushra_file("email,session_uuid,", ("a@example.org,u1,", "a"), ("a@example.org,u2,", "a")),
        [1, 1],
        "the same `email`, such as those from rows 2 and 4",
    ),
    "session ids on some rows only": (
        mushra_file("name,session_uuid,", ("Ann,,", "ab"), (",,", "ab"), ("Cy,u1,", "ab")),
        [2, 2, 2],
        "1 listener was told apart by `session_uuid`",
    ),
    "people with the same answers, together and apart": (
        mushra_file(
            "participant_age,gender,", (WOMAN, "ab"), (WOMAN, "BA"), (MAN, "ab"), (WOMAN, "ab")
        ),
        [2, 2, 2, 2],
        "order of the rows alone, starting at row 2, 6, 10, 14.",
    ),
    "a name left blank": (
        mushra_file("email,", (",", "ab"), (",", "ab"), ("a@example.org,", "ab")),
        [2, 2, 2],
        "2 listeners were told apart by the order",
    ),
    "no questionnaire": (mushra_file("", *[("", "abc")] * 3), [3, 3, 3], "took the test twice"),
    "a trial id twice in each session": (
        mushra_file("", ("", "aab"), ("", "aba"), ("", "baa")),
        [3, 3, 3],
        "row 2, 8, 14.",
    ),
    "a trial id twice in the only session": (mushra_file("", ("", "aab")), [3], "1 listener was"),
    "everything twice for everybody": (
        mushra_file("age,gender,", (WOMAN, "abab"), (MAN, "abba"), *[(WOMAN, "abab")] * 2),
        [4, 4, 4, 4],
        "4 listeners were",
    ),
    "a trial added on the way": (
        mushra_file("", ("", "ab"), ("", "abc"), ("", "bca")),
        [2, 3, 3],
        "this is a guess",
    ),
}


@pytest.mark.parametrize("panel", PANELS)
def test_listeners_are_told_apart_and_the_notes_say_how(panel):
    text, trials, note = PANELS[panel]
    found = read_ratings(text.encode())
    assert found.method is Method.MUSHRA
    assert list(found.frame.groupby("listener", sort=False).size() // 2) == trials
    assert note in " ".join(found.notes)
    assert ("a guess" in " ".join(found.notes)) == ("a guess" in note)


def test_a_likert_file_is_mos_without_its_unanswered_rows():
    found = read_ratings(likert_file(4, "NA", 2, 3, 5, 1).encode())
    assert found.method is Method.MOS
    assert found.frame.to_numpy().tolist() == [
        ["session from row 2", "a", "C0", 4],
        ["session from row 4", "a", "C0", 2],
        ["session from row 4", "a", "C1", 3],
        ["session from row 6", "a", "C0", 5],
        ["session from row 6", "a", "C1", 1],
    ]
    assert "run from 1 to 5" in found.notes[1]
    assert "1 row" in found.notes[2]


def test_the_scale_follows_the_scores_or_the_method_that_is_named():
    five_steps = mushra_file("", ("", "ab")).replace(",100,", ",5,").replace(",40,", ",2,")
    assert read_ratings(five_steps.encode()).method is Method.MOS
    assert read_ratings(likert_file(0, 80).encode(), Method.MUSHRA).method is Method.MUSHRA


SCALES = "session_test_id,trial_id,stimuli_rating1,stimuli_rating2,stimuli\ndemo,a,4,2,C1"


def test_one_of_several_scales_is_read_once_it_is_renamed():
    assert list(read_ratings(SCALES.replace("rating2", "rating").encode()).frame["score"]) == [2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SCALES, r"several scales \(stimuli_rating1, stimuli_rating2\)"),
        (likert_file(3, "good"), "Row 3: the score “good” is not a number. If this Likert"),
        (likert_file(1, 4, 7, 6), "run from 1 to 7, and leave the mos scale .* in row 4"),
        (likert_file(-2, 2), "run from -2 to 2"),
        (likert_file("NA"), "no ratings"),
        ("session_test_id,trial_id,choice_reference,choice_answer\nt,a,C1,correct", "paired_comp"),
        ("session_test_id,trial_id,rating_non_reference_score\nt,a,4.2", "bs1116"),
        (mushra_file("", ("", "ab"), ("30,", "ab")), "Row 6: .* questionnaire changed"),
        (mushra_file("age,", *[(f"{age},", t) for t in "ab" for age in "123"]), "by `trial_id`"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(text, message):
    with pytest.raises(InvalidInput, match=message):
        read_ratings(text.encode())
