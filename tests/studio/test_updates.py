"""A take follows a changed text, and keeps every line that is still right."""

import csv
import io
import random
import zipfile

import numpy as np
import pytest
import soundfile

from tests.studio.test_edits import save
from tests.support.app import run_command
from tests.support.stand_in import Fault
from tests.support.takes import make, resume, samples_of
from voicebooth.core.errors import Conflict, EngineFailed, InvalidInput, TooLarge
from voicebooth.core.people import OWNER, Person
from voicebooth.studio.directing import preview_update, undo_update, update
from voicebooth.studio.order import Order
from voicebooth.studio.storage.checkup import check_library
from voicebooth.studio.takes.edits import LineEdit, text_as_heard
from voicebooth.studio.takes.export import export_captions, file_stem
from voicebooth.studio.takes.stems import write_zip

INDEX, VOXTRAL = "indextts-2", "voxtral-tts"
SCENE = "[voice fr_male] Yes.\n[voice de_male] Did you lock it?\n[voice fr_male] No.\n\n# The end"
WORDS = "ferry garden letter window river coffee quietly under 12 *late* Dr. Lee 雨 well, (laugh)"


async def updated(studio, take, text, person=OWNER, /, **line):
    job = await update(studio, person, take.id, text, LineEdit(**line) if line else None)
    await job.wait()
    return studio.take(person, take.id, verify=True)


def sounds(studio, take):
    return [studio.takes.path(take, part, part.heard).read_bytes() for part in take.parts]


def said(segments):
    return [(mark, each.voice) for each in segments for mark in each.text if mark.isalnum()]


def sentence(draw):
    words = draw.choices(WORDS.split(), k=draw.choice([1, 6, 12, 12, 25]))
    return " ".join(["So", *words, "then"]) + draw.choice(".!?")


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.sweep) for n in range(1, 9))]
)
async def test_after_any_edit_a_take_says_its_text_and_one_sentence_costs_two_at_most(
    studio, engines, seed
):
    draw, requests = random.Random(seed), engines[VOXTRAL].requests
    gaps = [" "] * 8 + ["\n", "\n\n", " [pause 1s] ", " [voice fr_male] ", " [voice default] "]
    pieces = []

    def text():
        return "".join(words + gap for words, gap in pieces)

    def segments():
        return list(studio.check(OWNER, Order(model=VOXTRAL, text=text())).segments())

    while not pieces or len(segments()) < 40:
        pieces += [(sentence(draw), draw.choice(gaps)) for _ in range(5)]
    take = await make(studio, VOXTRAL, text())
    for _ in range(40):
        at, kind = draw.randrange(len(pieces)), draw.choice("cccamrgn")
        before, asked, earlier = sounds(studio, take), len(requests), text()
        if kind == "c":
            pieces[at] = sentence(draw), pieces[at][1]
        elif kind == "a":
            pieces.insert(at, (sentence(draw), draw.choice(gaps)))
        elif kind == "m":
            pieces.insert(draw.randrange(len(pieces) - 1), pieces.pop(at))
        elif kind == "r":
            del pieces[at]
        elif kind == "g":
            pieces[at] = pieces[at][0], draw.choice(gaps)
        to_make = preview_update(studio, OWNER, take.id, text()).to_make
        take = await updated(studio, take, text())

        assert (take.status, text_as_heard(take)) == ("finished", text())
        assert said(part.segment for part in take.parts) == said(segments())
        assert sum(part.segment.pause_after_ms == 1000 for part in take.parts) == sum(
            segment.pause_after_ms == 1000 for segment in segments()
        )
        assert len(requests) - asked == len(to_make) <= {"c": 2, "n": 0}.get(kind, len(take.parts))
        after = sounds(studio, take)
        assert all(sound in before for place, sound in enumerate(after) if place not in to_make)
        if earlier != text() and draw.random() < 0.2:
            undone = await undo_update(studio, OWNER, take.id)
            assert (undone.text, sounds(studio, undone)) == (earlier, before)
            take = await updated(studio, take, text())
    assert check_library(studio.settings.data_dir).faults == []


async def test_lines_keep_their_chosen_versions_when_moved_and_a_pause_makes_nothing(
    studio, engines
):
    take, requests = await make(studio, VOXTRAL, SCENE, seed=7), engines[VOXTRAL].requests
    for _ in range(2):
        await studio.remake(OWNER, take.id, 1).wait()
    take = await studio.choose(OWNER, take.id, 1, 1)
    yes, did, no, end = sounds(studio, take)
    whole, requests[:] = samples_of(studio, take), []

    moved = "[voice de_male] Did you lock it? [pause 2s] [voice fr_male] No.\nYes.\n\n# The end"
    take = await updated(studio, take, moved)
    assert (sounds(studio, take), requests) == ([did, no, yes, end], [])
    assert (take.parts[0].chosen, take.parts[0].segment.pause_after_ms) == (1, 2000)
    assert studio.takes.find(OWNER)[0].duration_s == take.duration_s

    take = await updated(studio, take, moved.replace("No.", "[voice de_male] No. [voice fr_male]"))
    assert [(request.text, request.body["voice"]) for request in requests] == [("No.", "de_male")]
    for _ in range(2):
        take = await undo_update(studio, OWNER, take.id)
    assert (take.text, take.can_undo) == (SCENE, False)
    assert np.array_equal(samples_of(studio, take), whole)
    with pytest.raises(Conflict, match="no update to undo"):
        await undo_update(studio, OWNER, take.id)


async def test_a_new_pronunciation_remakes_its_lines_and_an_undo_brings_them_back(studio, engines):
    take = await make(studio, "gepard", "Ask Niamh.\n\nAsk Ann.")
    before = sounds(studio, take)
    studio.pronunciations.add(OWNER, "Niamh", "Neev")
    for _ in range(2):
        take = await updated(studio, take, None)
    assert [request.text for request in engines["gepard"].requests[2:]] == ["Ask Neev."]
    assert sounds(studio, await undo_update(studio, OWNER, take.id)) == before


async def test_a_refused_update_changes_nothing_and_a_failed_one_is_resumed_or_undone(
    studio, engines
):
    visitor = Person("visitor", "10.0.0.1")
    take = await make(studio, "gepard", "One is here.\n\nTwo is here.", person=visitor)
    long_pauses = 'A <break time="60s"/> ' * 11 + "B"
    for text, cause in (("[emotion sad] One.", "cannot switch"), (long_pauses, "of pauses")):
        with pytest.raises((InvalidInput, TooLarge), match=cause):
            await updated(studio, take, text, visitor)
    assert not studio.take(visitor, take.id).can_undo
    for mend in ("undo", "resume"):
        engines["gepard"].next_faults.append(Fault.FAIL_NOW)
        with pytest.raises(EngineFailed):
            await updated(studio, take, "New is here.\n\nTwo is here.", visitor)
        if mend == "undo":
            assert (await undo_update(studio, visitor, take.id)).status == "finished"
    take = await resume(studio, take.id, visitor).wait()
    assert [(part.text, part.is_made) for part in take.parts] == [
        ("New is here.", True),
        ("Two is here.", True),
    ]


async def test_a_designed_voice_holds_when_its_opening_is_rewritten(studio, engines):
    opening = "This opening is long enough to be the reference for all that follows it, and more."
    take = await make(studio, "breeze-tts-2", f"{opening}\n\nTwo.", instructions="A calm voice.")
    await updated(studio, take, "Another opening.\n\nTwo.")
    _, second, third = (
        request.body.get("ref_audio") for request in engines["breeze-tts-2"].requests
    )
    assert second == third is not None


@pytest.mark.parametrize(
    ("line", "text"),
    [
        (
            {"position": 0, "text": "Oui."},
            "# Oui.\n\nI *did* lock it. [emotion sad] Yes.\nThe end.",
        ),
        (
            {
                "position": 1,
                "text": "I did not.",
                "voice": "piper-john",
                "emotion": "Angry",
                "strength": 0.4,
            },
            "# Yes.\n\n[voice piper-john] [emotion Angry 0.4] I did not. "
            "[emotion sad] [voice default] Yes.\nThe end.",
        ),
        (
            {"position": 2, "text": "Yes. The end.", "emotion": "bitter"},
            '# Yes.\n\nI *did* lock it. [emotion "bitter"] Yes. The end.',
        ),
    ],
)
async def test_a_change_to_one_line_is_written_into_the_text(studio, engines, line, text):
    typed = "# Yes.\n\nI *did* lock it. [emotion sad] Yes.\nThe end."
    take = await make(studio, INDEX, typed, voice="piper-lj")
    assert (await updated(studio, take, typed, **line)).text == text
    assert [request.text for request in engines[INDEX].requests[3:]] == [line["text"]]


async def test_the_pencil_rewrites_only_its_own_paragraph_and_loses_no_other_edit(studio):
    typed = "# Notes &amp; more\n\nSee [the docs](https://a.org) today.\n\n- One\n- Two"
    take = await make(studio, "gepard", typed)
    with pytest.raises(Conflict, match="Press Update first"):
        await updated(studio, take, typed.replace("today", "now"), position=1, text="Look.")
    take = await updated(studio, take, typed.replace("Two", "Three"), position=1, text="Look.")
    assert take.text == "# Notes &amp; more\n\nLook.\n\n- One\n- Three"
    take = await updated(studio, take, "Another draft.", position=2, text="First")
    assert take.text == "# Notes &amp; more\n\nLook.\n\n- First\n- Three"


async def test_words_that_a_pause_parted_are_made_as_one_when_it_goes(studio):
    take = await make(studio, "gepard", "I paid $5 [pause 100ms] million.")
    take = await updated(studio, take, "I paid $5 million.")
    assert [part.text for part in take.parts] == ["I paid $5 million."]


async def test_an_emotion_has_a_strength_or_a_description_where_the_model_can_follow(
    studio, engines
):
    text = (
        '[emotion angry 0.4] One. [emotion "bitter, holding back tears"] Two. [emotion sad] Three.'
    )
    await make(studio, INDEX, text, voice="piper-lj")
    sent = {request.text: request.body["extra_params"] for request in engines[INDEX].requests}
    assert [sent[words]["emo_alpha"] for words in ("One.", "Two.", "Three.")] == [0.4, 0.6, 0.65]
    assert (sent["One."]["emo_vector"][1] > 0, sent["Two."]["emo_text"]) == (
        True,
        "bitter, holding back tears",
    )

    take = await make(studio, "breeze-tts-2", text, voice="piper-lj")
    told = [request.body["instructions"] for request in engines["breeze-tts-2"].requests]
    assert sorted(told)[:2] == ["The tone is angry.", "The tone is bitter, holding back tears."]
    assert "has no strength" in take.warnings[0]
    for tag, cause in (("angry 4", "from 0 to 1"), ("angyr", "is not one of")):
        with pytest.raises(InvalidInput, match=cause):
            await make(studio, INDEX, f"[emotion {tag}] One.", voice="piper-lj")


async def test_a_renamed_voice_is_named_anew_in_the_text_and_keeps_its_lines(studio, engines):
    await save(studio, "Ann", "piper-lj")
    take = await make(studio, INDEX, "[voice Ann] Hello there.")
    studio.voices.edit(OWNER, "Ann", name="Zelda")
    await save(studio, "Ann", "piper-john")
    text = text_as_heard(studio.take(OWNER, take.id))
    assert text == "[voice Zelda] Hello there."
    await updated(studio, take, f"{text}\n\nAnd more.")
    await make(studio, INDEX, text)
    assert len({request.body["ref_audio"] for request in engines[INDEX].requests}) == 1
    assert len(engines[INDEX].requests) == 3


async def test_a_voice_is_replaced_and_its_takes_keep_the_old_one(studio, engines):
    old = await save(studio, "Ann", "piper-lj")
    take = await make(studio, INDEX, "Hello there.", voice="Ann")
    stretch = await studio.voices.recut(OWNER, old.id, 1, 4, 15)
    new = await studio.voices.save(OWNER, stretch.id, "ann", None, over=True)
    await studio.remake(OWNER, take.id, 0).wait()
    await make(studio, INDEX, "Hello there.", voice="Ann")
    first, remade, later = (request.body["ref_audio"] for request in engines[INDEX].requests)
    assert first == remade != later
    assert (new.name, studio.voices.store.recording(new).duration_s > 4) == ("Ann", True)


async def test_the_command_updates_a_take_and_exports_stems_that_add_up(studio, engines, tmp_path):
    take = await make(studio, VOXTRAL, SCENE)
    (script := tmp_path / "scene.txt").write_text("[pause 1s]" + SCENE.replace("No.", "=Never."))

    def run(*arguments):
        return run_command(studio.settings.data_dir, "takes", *arguments, cwd=tmp_path)

    engine = f"--engine={VOXTRAL}={engines[VOXTRAL].url}"
    for told in ("Making 1 of 4", "Making 0 of 4"):
        assert told in run("update", take.id, "--file", script, engine).stderr
    assert run("export", take.id, "--lines", "stems", "-o", "mix.wav").returncode == 0
    assert "not a new or empty folder" in run("export", take.id, "--lines", "stems").stderr

    def read(path):
        return soundfile.read(path, dtype="int16")[0]

    mix, folder = read(tmp_path / "mix.wav"), tmp_path / "stems"
    tracks = [read(path) for path in (folder / "tracks").iterdir()]
    assert (len(tracks), np.array_equal(sum(tracks), mix)) == (2, True)
    cues = list(csv.DictReader(io.StringIO((folder / "cues.csv").read_text("utf-8-sig"))))
    assert [cue["text"] for cue in cues] == ["Yes.", "Did you lock it?", "'=Never.", "The end"]
    for cue in cues:
        start, end = (round(float(cue[name]) * take.rate_hz) for name in ("start_s", "end_s"))
        for sound in (read(folder / cue["file"]), read(folder / cue["track"])[start:end]):
            assert np.array_equal(sound, mix[start:end])

    take = studio.take(OWNER, take.id)
    assert f"<v {cues[1]['voice']}>Did you lock it?" in export_captions(take, "vtt")
    write_zip(take, studio.takes.files_of(take), tmp_path / "stems.zip")
    assert len(zipfile.ZipFile(tmp_path / "stems.zip").namelist()) == 4 + 2 + 1
    assert run("undo", take.id).returncode == 0
    assert studio.take(OWNER, take.id).text == SCENE


async def test_takes_are_told_apart_by_their_files_names_and_models(studio):
    takes = [await make(studio, INDEX, "One line.", voice="piper-lj") for _ in range(3)]
    assert len({*map(file_stem, takes)}) == 3
    run_command(studio.settings.data_dir, "takes", "name", takes[0].id, "Act 1 / final")
    assert file_stem(studio.take(OWNER, takes[0].id)) == "act-1-final"
    assert [len(studio.takes.find(OWNER, search=each)) for each in ("final", "IndexTTS2")] == [1, 3]


async def test_a_kill_during_a_remake_leaves_the_take_finished(studio):
    take = await make(studio, "gepard", "One is here.\n\nTwo is here.")
    for chosen, status in ((0, "finished"), (None, "interrupted")):
        with studio.database.writing() as db:
            db.execute("UPDATE takes SET status = 'running', pid_started_at = 0, pid = 1")
            db.execute("UPDATE segments SET chosen = ? WHERE position = 1", (chosen,))
        assert studio.take(OWNER, take.id).status == studio.takes.find(OWNER)[0].status == status
