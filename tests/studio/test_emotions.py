"""What an emotion is sent as, in new takes and in whatever was stored earlier."""

import sqlite3
from contextlib import closing

import pytest
import regex

from tests.support.takes import make, resume
from voicebooth.core.people import OWNER
from voicebooth.core.settings import Settings
from voicebooth.facts import emotions
from voicebooth.listening.making import make_clips
from voicebooth.listening.plans.plan import Plan
from voicebooth.listening.store import Store
from voicebooth.models import request_type
from voicebooth.studio.directing import update
from voicebooth.studio.lines.line import Line
from voicebooth.studio.studio import open_studio
from voicebooth.studio.synthesis.local import LocalSynthesizer
from voicebooth.studio.synthesis.orders import Orders

TAGGED = "All is well. [emotion angry] No, it is not."
# The last format in which a vector's default strength was 1.
EARLIER_FORMAT = 8


def strengths(engine):
    sent = {each.text: each.body["extra_params"].get("emo_alpha") for each in engine.requests}
    engine.requests.clear()
    return sent


def opened(engines):
    flags = [f"{model}={engine.url}" for model, engine in engines.items()]
    tuned = f"tuned=indextts-2:{engines['indextts-2'].url}"
    return open_studio(Settings(engine=flags, checkpoint=[tuned]))


def as_stored_earlier(database):
    """The formats differ in some columns, and in what a missing strength means."""
    with closing(sqlite3.connect(database.path)) as db:
        db.execute("ALTER TABLE versions DROP COLUMN checksum")
        db.execute("ALTER TABLE listening_clips DROP COLUMN stamp")
        for column in (
            "segments DROP COLUMN place",
            "takes DROP COLUMN name",
            "takes DROP COLUMN revision",
        ):
            db.execute(f"ALTER TABLE {column}")
        for table in ("layouts", "showcase", "usage", "checkpoints"):
            db.execute(f"DROP TABLE {table}")
        db.execute(f"PRAGMA user_version = {EARLIER_FORMAT}")


@pytest.mark.parametrize(
    ("settings", "plain", "tagged"),
    [
        ({}, None, 0.65),
        ({"emotion": "sad"}, 0.65, 0.65),
        ({"emo_vector": "0,0,1,0,0,0,0,0", "emo_alpha": 0.3}, 0.3, 0.65),
        ({"emotion": "sad", "vector_alpha": 0.9}, 0.9, 0.9),
        ({"emo_text": "Glad.", "vector_alpha": 0.9}, 0.6, 0.9),
    ],
)
async def test_a_new_take_is_remade_as_it_was_made(engines, settings, plain, tagged):
    async with opened(engines) as studio:
        take = await make(studio, "indextts-2", TAGGED, voice="piper-lj", **settings)
    expected = {"All is well.": plain, "No, it is not.": tagged}
    assert strengths(engines["indextts-2"]) == expected
    async with opened(engines) as studio:
        for position in (0, 1):
            await studio.remake(OWNER, take.id, position).wait()
    assert strengths(engines["indextts-2"]) == expected


@pytest.mark.parametrize("model", ["indextts-2", "indextts-2.5"])
@pytest.mark.parametrize(
    ("text", "settings", "plain", "second"),
    [
        (TAGGED, {}, None, 1),
        (TAGGED, {"emo_audio": "piper-john"}, 0.65, 1),
        (TAGGED, {"emotion": "sad", "emo_alpha": "0.3"}, 0.3, 1),
        ("All is well.\n\nNo, it is not.", {"emotion": "sad"}, 1, 1),
        ("All is well.\n\nNo, it is not.", {"emo_vector": [0.5] * 8}, 1, 1),
    ],
)
async def test_an_earlier_take_keeps_its_strength(engines, model, text, settings, plain, second):
    async with opened(engines) as studio:
        take = await make(studio, model, text, voice="piper-lj", **settings)
        studio.takes.path(take, take.parts[1], take.parts[1].heard).unlink()
    as_stored_earlier(studio.database)
    engine = engines[model]
    engine.requests.clear()
    async with opened(engines) as studio:
        await resume(studio, take.id).wait()
        await studio.remake(OWNER, take.id, 0).wait()
        assert strengths(engine) == {"All is well.": plain, "No, it is not.": second}
        await (
            await update(studio, OWNER, take.id, text.replace("No, it is not.", "Not at all."))
        ).wait()
        assert strengths(engine) == {"Not at all.": second}
        await studio.again(OWNER, take.id).wait()
        assert strengths(engine) == {"All is well.": plain, "Not at all.": second}


async def test_other_earlier_takes_are_left_as_they_were(engines):
    async with opened(engines) as studio:
        takes = [
            await make(studio, "breeze-tts-2", TAGGED),
            await make(studio, "indextts-2", "Hello.", voice="piper-lj"),
            await make(studio, "indextts-2", "Hi.", voice="piper-lj", emotion="sad", emo_alpha=0),
        ]
    as_stored_earlier(studio.database)
    async with opened(engines) as studio:
        assert [studio.take(OWNER, t.id).settings for t in takes] == [t.settings for t in takes]


async def test_an_earlier_draft_makes_its_missing_clips_at_the_strength_of_the_others(engines):
    voice = {"voice": "piper-lj"}
    lines = [
        {"id": "a", "text": "[emotion angry] By a tag."},
        {"id": "b", "text": "By the line.", "settings": {"emotion": "sad"}},
        {"id": "c", "text": "With none."},
    ]
    systems = [
        {"name": "Checkpoint", "model": "Tuned", "settings": voice},
        {"name": "Stock", "model": "indextts-2.5", "settings": voice},
        {"name": "Breeze", "model": "breeze-tts-2", "settings": voice},
    ]
    plan = Plan.model_validate({"method": "mos", "sentences": lines, "systems": systems})
    async with opened(engines) as studio:
        await make(studio, "tuned", "With none.", **voice)
        draft = Store(studio.database).add(plan)
    as_stored_earlier(studio.database)
    async with opened(engines) as studio:
        store = Store(studio.database)
        await make_clips(studio, store, draft, lambda _: False, print, print)
        assert store.get(draft.id).plan.systems[2] == plan.systems[2]
    expected = {"By a tag.": 1, "By the line.": 1, "With none.": None}
    assert strengths(engines["indextts-2"]) == strengths(engines["indextts-2.5"]) == expected


@pytest.mark.parametrize(
    ("text", "settings", "is_remade"),
    [
        ("Hello.", {"emotion": "sad"}, True),
        (TAGGED, {"emotion": "sad", "emo_alpha": 1}, True),
        ("Hello.", {"emotion": "sad", "emo_alpha": 1}, False),
        (TAGGED, {"vector_alpha": 1}, False),
        ("Hello.", {}, False),
    ],
)
async def test_a_batch_reuses_no_file_of_another_default_strength(
    studio, monkeypatch, text, settings, is_remade
):
    line = Line(id="a", text=text, model="indextts-2.5", settings={"voice": "piper-lj"} | settings)
    orders = Orders(LocalSynthesizer(studio))
    now = await orders.stamp(line)
    kind = request_type("indextts-2.5")
    parse = kind.parse
    monkeypatch.setattr(
        kind, "parse", lambda given, *rest: parse({"vector_alpha": 1} | given, *rest)
    )
    assert (await orders.stamp(line) != now) == is_remade


@pytest.mark.parametrize(
    ("described", "text", "instructions"),
    [
        (None, "[emotion happy] We won the game.", "The tone is happy."),
        (None, "[emotion Happy] 我们赢了。", "语气开心。"),
        (None, "[emotion 委屈] 我们输了。", "语气委屈。"),
        (None, "[emotion 开心] We won the game.", "The tone is happy."),
        (None, "[emotion smug] We won the game.", "The tone is smug."),
        ("A deep voice.", "[emotion sad] We lost.", "A deep voice. The tone is sad."),
        ("低沉的男声。", "[emotion sad] 我们输了。", "低沉的男声。 语气悲伤。"),
        ("低沉的男声。", "[emotion sad] 2024", "低沉的男声。 语气悲伤。"),
    ],
)
async def test_breeze_is_told_the_tone_in_the_language_of_its_description_or_text(
    studio, engines, described, text, instructions
):
    await make(studio, "breeze-tts-2", text, instructions=described)
    assert engines["breeze-tts-2"].requests[0].body["instructions"] == instructions


async def test_every_named_emotion_has_its_own_chinese_word(studio, engines):
    text = "".join(f"[emotion {name}] 我们回家吧。" for name in emotions().presets)
    await make(studio, "breeze-tts-2", text, voice="piper-lj")
    tones = {request.body["instructions"] for request in engines["breeze-tts-2"].requests}
    assert len(tones) == len(emotions().presets)
    assert all(regex.fullmatch(r"\p{Han}+。", tone) for tone in tones)
