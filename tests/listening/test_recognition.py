"""The `emotion` method's plans, ratings files and figures. All answers are simulated."""

import json

import numpy as np
import pandas as pd
import pytest

import voicebooth
from tests.listening import simulated
from tests.listening.evaluated import evaluated
from tests.support.app import run_command
from voicebooth.core.errors import InvalidInput
from voicebooth.listening.methods import NAMED, Method
from voicebooth.listening.plans.emotions import sentences_said
from voicebooth.listening.plans.plan import Plan
from voicebooth.listening.plans.plan_input import parse_as
from voicebooth.listening.reports.analysis import analyse
from voicebooth.listening.reports.ratings import Ratings, read_ratings
from voicebooth.listening.reports.report_html import render_html
from voicebooth.listening.scores.handover import Choice, plan_from
from voicebooth.studio.storage.database import Database

FILE = "listener,item,sentence,system,asked,heard\nA,1,Hi.,x,sad,sad\nA,2,Hi.,x,angry,sad\n"
TAGGED = ["[emotion sad] Go home.", "[emotion Angry 0.5] GO home!"]


def answered(answer, counts=None, listeners=6):
    """`answer` is given the system, the emotion that was asked for and the sentence's number."""
    rows = [
        (str(who), f"{asked}{n}", f"Words {n}", system, asked, answer(system, asked, n))
        for who in range(listeners)
        for asked, count in (counts or {"angry": 12, "happy": 12, "sad": 12}).items()
        for n in range(count)
        for system in ("old", "new")
    ]
    return analyse(Ratings(Method.EMOTION, pd.DataFrame(rows, columns=NAMED)), "Simulated")


def test_always_giving_the_commonest_emotion_is_exactly_chance():
    report = answered(lambda *_: "angry", {"angry": 40, "sad": 10})
    found = [(r.emotion, r.rate, r.chance, r.outcome) for r in report.recognition_of("old")]
    assert found == [
        (None, 50, 50, "unclear"),
        ("angry", 100, 100, "unclear"),
        ("sad", 0, 0, "unclear"),
    ]
    assert report.verdict.startswith("The emotions of new and old were not recognised clearly")


def test_a_system_that_has_lost_an_emotion_is_told_apart_with_its_confusion():
    report = answered(
        lambda s, asked, n: "sad" if (s, asked) == ("new", "happy") and n > 2 else asked
    )
    whole, angry, happy, sad = report.recognition_of("new")
    assert (report.items, whole.rate, angry.rate) == (12, 75, 100)
    assert happy.heard == {"happy": 25, "sad": 75}
    assert (happy.chance, sad.chance) == pytest.approx((25 / 3, 175 / 3))
    assert report.verdict.endswith("old was recognised clearly more often than new.")
    assert report.details[1].endswith("Not clearly above chance: happy.")
    assert report.pairs[0].difference == 25


def test_the_same_words_under_several_emotions_are_one_sentence():
    report = answered(lambda _, asked, n: asked, dict.fromkeys(("angry", "happy", "sad"), 6))
    assert report.verdict.endswith("this has 6 listeners and 6 sentences.")
    plan = parse_as(Plan, {"method": "emotion", "sentences": TAGGED} | systems(), None)
    assert sentences_said(plan.sentences) == {"01": "Go home.", "02": "Go home."}
    assert plan.choices[1:] == ["angry", "sad"]


def test_an_emotion_that_few_sentences_ask_for_holds_the_verdict_back():
    report = answered(lambda _, asked, n: asked, {"angry": 20, "sad": 2})
    assert report.verdict.endswith("5 sentences for each.")
    assert "Only one emotion is asked for in 18 sentences" in report.details[-1]


def test_an_emotions_name_stays_text_in_the_report():
    page = render_html(answered(lambda *_: '"><script>', {"<i>a": 10, "b": 10}))
    assert "&lt;i&gt;a" in page
    assert "<i>" not in page
    assert "<script>" not in page


def systems(**settings):
    return {"systems": [{"name": "x", "model": "indextts-2", "settings": settings}]}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sentences": [*TAGGED, "Plain."]}, "sentence 03 does not ask for one emotion"),
        ({"sentences": [*TAGGED, "[emotion sad] A [emotion calm] b."]}, "sentence 03 does not"),
        ({"sentences": TAGGED[:1]}, "2 to 9 emotions, and the lines ask for 1"),
        ({"sentences": [f"[emotion e{n}] Hi." for n in range(10)]}, "ask for 10"),
        ({"reference": {"voice": "Ann"}}, "could give the answer away"),
    ],
)
def test_a_plan_that_listeners_could_not_answer_fairly_is_refused(changes, message, tmp_path):
    with pytest.raises(InvalidInput, match=message):
        parse_as(Plan, {"method": "emotion", "sentences": TAGGED} | systems() | changes, tmp_path)


def test_a_systems_own_emotion_may_not_overrule_the_right_answer(tmp_path):
    (tmp_path / "lines.csv").write_text("text,emotion\nHi.,sad\nHi.,angry\n")
    both = [{"name": "y", "model": "indextts-2"}, *systems(emotion="sad")["systems"]]
    with pytest.raises(InvalidInput, match="not all asked for the same emotion in sentence 02"):
        parse_as(Plan, {"method": "emotion", "sentences": "lines.csv", "systems": both}, tmp_path)


def test_a_file_as_a_spreadsheet_saves_it_gives_the_same_ratings():
    saved = "Results;;\r\n" + FILE.replace(",", ";").replace("sad\n", " Sad\r\n;;\r\n").title()
    clean, read = (read_ratings(text.encode()) for text in (FILE, saved))
    assert read.method is Method.EMOTION
    assert read.frame[["asked", "heard"]].to_numpy().tolist() == [["sad", "sad"], ["angry", "sad"]]
    assert (len(read.frame), read.notes) == (len(clean.frame), ())


def test_a_file_without_sentences_or_with_a_stray_answer_says_how_it_was_read():
    read = read_ratings(b"listener,item,system,asked,heard\nA,1,x,angry,anger\nA,2,x,sad,sad\n")
    assert read.frame["sentence"].tolist() == ["1", "2"]
    assert read.notes[0].startswith("The file has no `sentence` column")
    assert read.notes[1] == "Answers that no row asks for are counted as wrong: “anger”."


@pytest.mark.parametrize(
    ("text", "method", "message"),
    [
        (FILE, Method.MOS, "it is emotion, not mos"),
        (FILE.replace("asked", "wanted"), None, "no `asked` column"),
        (FILE + "A,3,Hi.,x,sad,\n", None, "Row 4 has nothing under `heard`"),
        ("listener,item,system,score\nA,1,x,3\n", Method.EMOTION, "no `asked` column"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(text, method, message):
    with pytest.raises(InvalidInput, match=message):
        read_ratings(text.encode(), method)


def test_the_command_and_the_function_report_on_a_file(tmp_path):
    lines = simulated.emotion_lines([12] * 3)
    rows = simulated.layout(Method.EMOTION, 2, 8, len(lines), 80)
    ratings = simulated.named_emotions(lines, rows, np.random.default_rng(0), [3, 0])
    ratings.frame.to_csv(path := tmp_path / "simulated.csv", index=False)
    command = tmp_path / "data", "listening", "report", "--ratings", path

    printed = run_command(*command).stdout
    report = json.loads(run_command(*command, "--json").stdout)

    assert "The emotions of 0 were recognised clearly above chance, but not those of 1." in printed
    assert f"{report['recognition'][0]['rate']:.0f}% ±" in printed
    assert voicebooth.report(ratings=path, method="emotion").summary.model_dump() == report


def test_an_evaluation_hands_over_whole_sentences_and_only_lines_with_an_emotion(tmp_path):
    lines = [
        {"id": f"{n}{emotion}", "text": f"Words {n}.", "settings": {"emotion": emotion}}
        for n in range(5)
        for emotion in ("", "sad", "angry")
    ]
    stored = evaluated(Database(tmp_path), lines, reference={"voice": "Ann"})
    plan = plan_from(stored.folder, Choice(method="emotion", lines=3))
    assert sorted(plan.emotions.values()) == ["angry"] * 3 + ["sad"] * 3
    assert (len({item.text for item in plan.sentences}), plan.reference) == (3, None)
    assert plan.asked == "Which emotion do you hear in the voice?"


def test_an_emotion_that_every_systems_settings_ask_for_is_told_after_a_handover(tmp_path):
    both = [{"name": n, "model": "x", "settings": {"emotion": "sad"}} for n in ("Walrus", "Quokka")]
    stored = evaluated(Database(tmp_path), [{"id": "1", "text": "Hi."}], systems=both)
    assert plan_from(stored.folder, Choice(question="emotion")).emotions == {"1": "sad"}
