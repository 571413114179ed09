"""The control check, the decision and the slices, on simulated scores."""

import numpy as np
import pytest

from voicebooth.core.errors import InvalidInput
from voicebooth.listening.plans.items import Item
from voicebooth.listening.plans.lines import line_for, reading_for
from voicebooth.listening.plans.plan import Lineup, System
from voicebooth.listening.plans.plan_input import parse_as
from voicebooth.listening.score_sheet import TRAITS
from voicebooth.listening.scores.clips import check_systems
from voicebooth.listening.scores.comparing import sheet_of, verdict_on
from voicebooth.listening.scores.control import responses_in
from voicebooth.listening.scores.decision import decision_on
from voicebooth.listening.scores.result import ScoredClip, Summary
from voicebooth.listening.scores.slices import slices_of
from voicebooth.studio.synthesis.base import ModelFacts
from voicebooth.studio.synthesis.local import LocalSynthesizer, model_facts
from voicebooth.studio.synthesis.orders import Orders

EMOTIONS = ("happy", "sad", "angry")


def simulated(rng, lines, quality=(0, 0), **effects):
    """Each system's emotions move its pitch by so many times what a seed does."""
    own = rng.normal(0, 3, (lines, len(TRAITS)))
    clips = []
    for (system, effect), loss in zip(effects.items(), quality, strict=True):
        for reading in (None, "again", *EMOTIONS):
            traits = own + rng.standard_t(6, own.shape)
            traits[:, 0] += effect * (reading in EMOTIONS)
            scores = 4 - loss + rng.normal(0, 0.1, lines)
            clips += [
                ScoredClip(
                    system=system,
                    item=str(line),
                    reading=reading,
                    values=dict(zip(TRAITS, traits[line], strict=True)) | {"quality": scores[line]},
                )
                for line in range(lines)
            ]
    return clips


def decided(lines, **given):
    return decision_from(simulated(np.random.default_rng(0), lines, **given))


def decision_from(clips):
    sheet = sheet_of([c for c in clips if not c.reading], ["old", "new"], {"quality": "q"})
    control = responses_in(clips, "old")
    summary = Summary(
        **dict(sheet), title="", verdict=[], notes=[], baseline="old", control=control
    )
    return decision_on("new", summary, is_twin=False)


@pytest.mark.parametrize(
    ("given", "can_replace", "words"),
    [
        ({"old": 6, "new": 6}, True, "still responds to “happy”, “sad” and “angry”"),
        ({"old": 6, "new": 0}, False, "no longer responds to “happy”, “sad” and “angry”"),
        ({"old": 6, "new": -6}, False, "no longer responds"),
        ({"old": 9, "new": 4}, None, "responds more weakly"),
        ({"old": 0, "new": 0}, True, "the baseline responds to none"),
        ({"old": 6, "new": 6, "quality": (0, 0.5)}, False, "clearly worse in quality"),
        ({"old": 6, "new": 6, "quality": (0.5, 0)}, True, "holds its own in quality"),
    ],
)
def test_the_decision_follows_the_scores_and_the_controls(given, can_replace, words):
    decision = decided(20, **given)
    assert (decision.can_replace, words in decision.sentence) == (can_replace, True), decision


def test_finding_no_difference_on_few_lines_is_not_a_yes():
    assert "to rule out a loss in quality" in decided(4, old=0, new=0, quality=(0, 0.1)).sentence
    assert "at least 4 lines" in decided(3, old=0, new=0).sentence


def test_a_sure_shift_that_is_smaller_than_a_seeds_is_no_response():
    responses = responses_in(simulated(np.random.default_rng(0), 400, old=0.5, new=3), "old")
    happy = [each for each in responses if each.reading == "happy"]
    assert happy[0].shifts["pitch"].mean > 2 * happy[0].shifts["pitch"].half_width
    assert [each.outcome for each in happy] == ["no_response", "responds"]


def test_a_difference_in_delivery_is_described_and_never_worse():
    clips = [c for c in simulated(np.random.default_rng(0), 20, a=9, b=0) if c.reading == "sad"]
    sheet = sheet_of(clips, ["a", "b"], {"quality": "q"})
    [pitch] = [pair for pair in sheet.pairs if pair.score == "pitch"]
    assert (pitch.outcome, pitch.worse) == ("different", None)
    assert (
        verdict_on(sheet)[-1]
        == f"Delivery: next to b, a is {pitch.difference:.1f} semitones higher."
    )


@pytest.mark.parametrize("runs", [40, pytest.param(1000, marks=pytest.mark.sweep)])
@pytest.mark.parametrize("lines", [8, 20])
def test_false_alarms_stay_near_five_in_a_hundred(runs, lines):
    rng, responds, weaker = np.random.default_rng(1), 0, 0
    for _ in range(runs):
        dead = responses_in(simulated(rng, lines, old=0, new=0), "old")
        responds += any(each.outcome == "responds" for each in dead)
        alike = responses_in(simulated(rng, lines, old=3, new=3), "old")
        weaker += any(each.against_baseline in ("weaker", "stopped") for each in alike)
    print(f"{lines} lines: {responds / runs:.1%} respond, {weaker / runs:.1%} weaker or stopped")
    assert max(responds, weaker) / runs <= 0.05 + 2 * (0.05 * 0.95 / runs) ** 0.5


def plan(folder, **fields):
    usual = {"sentences": ["One.", "Two."], "systems": [{"name": "a", "model": "indextts-2"}]}
    return parse_as(Lineup, usual | fields, folder)


@pytest.mark.parametrize("seed", [None, 7])
def test_an_emotion_has_the_plain_readings_seed_and_each_second_reading_its_own(tmp_path, seed):
    lineup = plan(tmp_path, control="Happy, angry 0.4")
    facts = ModelFacts(name="m", title="M", places=1, settings=[], clones=True, draws_seed=True)
    system = System(name="a", model="m", seed=seed)
    plain = line_for(facts, system, lineup.sentences[0], 0)[0]
    again, happy, angry, other, *_ = (reading_for(facts, system, r, 0)[0] for r in lineup.readings)
    assert (happy.id, angry.id, again.text) == ("01--happy", "01--angry-0-4", "One.")
    assert (happy.text, happy.seed) == ("[emotion Happy] One.", plain.seed)
    assert len({plain.seed, again.seed, other.seed}) == 3


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"control": ["sad", "Sad"]}, "is there twice"),
        ({"control": ["again"]}, "is no emotion"),
        ({"control": ["sad] [voice x"]}, "no square brackets"),
        ({"control": ["sad 40"]}, "strength from 0 to 1"),
        ({"control": [*"abcdefghi"]}, "up to 8"),
        ({"control": "sad", "sentences": ["So. [emotion happy] Yes."]}, "an emotion of its own"),
        ({"control": "sad", "sentences": {"a": "One.", "a--sad": "Two."}}, "is needed for"),
    ],
)
def test_a_control_that_cannot_be_checked_is_refused(tmp_path, fields, words):
    with pytest.raises(InvalidInput, match=words):
        plan(tmp_path, **fields)


def test_scores_are_sorted_by_voice_emotion_and_any_column_that_makes_groups(tmp_path):
    rows = ["a;Ann;sad;News;x", "b;Ann;;news;y", "c;Bo;sad;Chat;z", "d;Bo;sad;Chat;w"]
    (tmp_path / "l.csv").write_text("\n".join(["Text;Voice;Emotion;Category;Note", *rows]))
    items = plan(tmp_path, sentences="l.csv").sentences
    clips = [ScoredClip(system="a", item=f"0{n}", values={"wer": n}) for n in (1, 2, 3, 4)]
    found = {
        (s.by, s.value): s.systems["a"]["wer"].mean for s in slices_of(items, clips, ["a"], ["wer"])
    }
    assert found == {
        ("voice", "Ann"): 1.5,
        ("voice", "Bo"): 3.5,
        ("emotion", "sad"): pytest.approx(8 / 3),
        ("emotion", ""): 2,
        ("category", "News"): 1.5,
        ("category", "Chat"): 3.5,
    }


async def test_a_lists_emotion_reaches_each_model_in_the_way_that_it_takes_one(studio):
    item = Item(id="1", text="Oh.", settings={"emotion": "sad"})
    breeze, index, piper = (
        line_for(model_facts(studio, model), System(name="a", model=model), item, 0)
        for model in ("breeze-tts-2", "indextts-2", "piper")
    )
    assert (breeze[0].text, breeze[0].settings, breeze[1]) == ("[emotion sad] Oh.", {}, [])
    assert (index[0].text, index[0].settings) == ("Oh.", {"emotion": "sad"})
    assert piper[1] == ["Piper does not use the list's `emotion`."]


@pytest.mark.parametrize(
    ("model", "control", "words"),
    [("piper", "sad", "Piper cannot switch emotion"), ("indextts-2", "sad, smug", "smug")],
)
async def test_an_emotion_that_a_model_cannot_take_is_refused_first(
    studio, tmp_path, model, control, words
):
    settings = {"voice": "piper-lj"} if model != "piper" else {}
    lineup = plan(
        tmp_path, control=control, systems=[{"name": "a", "model": model, "settings": settings}]
    )
    with pytest.raises(InvalidInput, match=words):
        await check_systems(Orders(LocalSynthesizer(studio)), lineup)


def test_an_emotion_that_costs_the_candidate_its_likeness_withholds_the_yes():
    rng = np.random.default_rng(0)
    clips = simulated(rng, 20, old=6, new=6)
    for clip in clips:
        loss = 0.2 * ((clip.system, clip.reading) == ("new", "angry"))
        clip.values["likeness"] = rng.normal(0.85 - loss, 0.01)
    sentence = decision_from(clips).sentence
    assert sentence.endswith("“angry” costs it more in likeness, so have people listen.")


def test_a_dead_control_gets_no_yes_for_want_of_lines_to_show_the_baselines():
    for seed in range(30):
        clips = simulated(np.random.default_rng(seed), 5, old=3, new=0)
        for clip in clips:
            clip.values["quality"] = 4
        assert decision_from(clips).can_replace is not True


def test_a_candidate_that_goes_silent_with_an_emotion_has_stopped():
    clips = simulated(np.random.default_rng(0), 20, old=6, new=6)
    for clip in clips:
        is_silent = (clip.system, clip.reading) == ("new", "angry")
        clip.values = {"faults": float(is_silent)} | ({} if is_silent else clip.values)
    assert decision_from(clips).sentence.endswith("no longer responds to “angry”.")


def test_only_a_real_tag_counts_as_a_lines_own_emotion(tmp_path):
    assert plan(tmp_path, control="sad", sentences=["An [emotional] day."]).readings
    with pytest.raises(InvalidInput, match="an emotion of its own"):
        plan(tmp_path, control="sad", sentences=["So. [ emotion sad] Yes."])
