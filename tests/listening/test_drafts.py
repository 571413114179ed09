"""What an owner learns about a draft, and can change in it, before it is frozen."""

import io
import os
import sqlite3
from contextlib import closing

import pytest
import soundfile

from tests.listening import rig
from tests.listening.over_http import attentive
from tests.support.stand_in import StandIn
from voicebooth.listening.plans.plan import Plan
from voicebooth.listening.plans.plan_input import load_as
from voicebooth.studio.storage.bucket.contents import named_files

SENTENCES = "s1|One.\ns2|Two.\ns3|Three.\ns4|Four."


@pytest.fixture
async def booth(start):
    return await start()


async def edited(booth, test, **changes):
    """Send the draft's plan back as the form does, with `changes`."""
    plan = (await booth.owner.get(f"tests/{test['id']}/plan")).json()
    for part in plan["systems"]:
        part.pop("about", None)
    del plan["has_scores"]
    lines = plan.pop("sentences")
    plan |= {"list": lines["kept"]["name"]} if lines["kept"] else {"sentences": lines["text"]}
    return await booth.owner.put(f"tests/{test['id']}", json=plan | changes)


async def sounds(booth, test):
    """Every clip of a draft, as the page fetches them."""
    path = f"tests/{(await booth.settled(test['id']))['id']}/clips"
    return {
        (row["text"], each["system"]): (await booth.owner.get(f"{path}/{each['number']}")).content
        for row in (await booth.owner.get(path)).json()
        for each in row["versions"]
    }


async def test_systems_with_the_same_sound_are_named_whatever_their_files_formats(booth):
    walrus = rig.clip(**rig.SOURCES["Walrus"])
    soundfile.write(
        flac := io.BytesIO(), *soundfile.read(io.BytesIO(walrus), dtype="int16"), format="FLAC"
    )
    systems = [
        {"name": "Walrus", "folder": await booth.upload("Walrus")},
        {"name": "Quokka", "folder": await booth.upload("Quokka", s2=flac.getvalue())},
    ]
    test = await booth.opened(systems=systems)
    await booth.finish(await booth.join(test), attentive("cmos"))

    warning = "“Walrus” and “Quokka” have exactly the same sound on 1 sentence (s2)"
    assert test["warnings"][0].startswith(warning)
    assert (await booth.notes(test))[0].startswith(warning)


async def test_doubtful_clips_are_left_out_or_kept_and_the_report_says_which(booth):
    systems = [
        {"name": "W", "folder": await booth.upload("Walrus", 4, s1=rig.CLIPPED, s2=rig.CLIPPED)},
        {"name": "Q", "folder": await booth.upload("Quokka", 4)},
    ]
    test = await booth.draft(systems=systems)
    assert "not checked for being cut short" in test["unchecked"]
    for item in ("s1", "s2", "s3", "s4"):
        await booth.do(test, f"leave-out?item={item}")
    assert "put a sentence back" in (await booth.owner.post(f"tests/{test['id']}/open")).text
    assert (await booth.owner.post(f"tests/{test['id']}/leave-out?item=s9")).status_code == 400
    for action in ("put-back?item=s2", "put-back?item=s4", "make?again=all", "open"):
        test = await booth.do(test, action)
    assert [clip["item"] for clip in test["flagged"]] == ["s2"]
    assert (await booth.owner.post(f"tests/{test['id']}/put-back?item=s1")).status_code == 409

    await booth.finish(await booth.join(test), attentive("cmos"))
    assert sorted(row["item"] for row in await booth.rows(test)) == ["s2", "s4"]
    (listener,) = (await booth.settled(test["id"]))["listeners"]
    assert f"gets {listener['total']} trials" in test["outlook"][0]
    expected = [
        "The owner left out sentence s1 for every system. “W” was doubtful on it: It is clipped",
        "“W” on sentence s2 was doubtful even after 2 attempts, and was kept. It is clipped",
        "The owner left out sentence s3 for every system. None of its clips was doubtful.",
        test["unchecked"],
    ]
    notes = await booth.notes(test)
    assert [note[: len(start)] for note, start in zip(notes, expected, strict=True)] == expected

    data = booth.store.root.parent
    with closing(sqlite3.connect(booth.store.database.path)) as db:
        backed_up = {data / name for name in named_files(db) if name.startswith("listening/")}
    assert backed_up == set(booth.store.root.glob("*/clips/*.wav"))


async def test_an_edit_makes_only_the_clips_that_changed(start):
    with StandIn("gepard") as gepard:
        booth = await start(gepard)
        a, b = ({"name": name, "model": "gepard", "seed": 11} for name in "AB")
        test = await booth.draft(systems=[a, b], sentences="Good morning.\nGood night.")
        assert "exactly the same sound on every sentence" in test["warnings"][0]
        before = await sounds(booth, test)

        refused = await edited(booth, test, systems=[a, b | {"settings": {"pitch": 2}}])
        assert (refused.status_code, await sounds(booth, test)) == (400, before)

        systems = [b | {"seed": 22}, a | {"name": "Renamed"}]
        await edited(booth, test, systems=systems, sentences="Good night.\nGood evening.")
        after = await sounds(booth, test)

    made = {(request.body["input"], request.body["seed"]) for request in gepard.requests[4:]}
    assert made == {("Good night.", 22), ("Good evening.", 22), ("Good evening.", 11)}
    assert len(gepard.requests) == 7
    assert after["Good night.", "Renamed"] == before["Good night.", "A"]
    assert len(set(after.values())) == len(list(booth.store.root.glob("*/draft/*"))) == 4
    test = await booth.do(test, "open")
    assert not any("same sound" in warning for warning in test["warnings"])
    assert len(await booth.finish(await booth.join(test), lambda _: [0])) == 12
    assert (await booth.owner.put(f"tests/{test['id']}", json={})).status_code == 409


async def test_a_sentence_stays_left_out_when_all_its_clips_are_made_again(booth):
    async def systems():
        return [{"name": n, "folder": await booth.upload(n, 4)} for n in ("Walrus", "Quokka")]

    test = await booth.draft(systems=await systems(), sentences=SENTENCES)
    await booth.do(test, "leave-out?item=s2")
    (await edited(booth, test, systems=await systems())).raise_for_status()
    assert [row["item"] for row in (await booth.settled(test["id"]))["left_out"]] == ["s2"]


async def test_an_edit_keeps_the_commands_folder_but_cannot_name_another(booth, tmp_path):
    for name in ("ours", "other"):
        (tmp_path / f"{name}.zip").write_bytes(rig.zip_of("Walrus", 4))
    (tmp_path / "short.zip").write_bytes(rig.zip_of("Quokka", 3))
    (tmp_path / "lines.txt").write_text(SENTENCES)
    (tmp_path / "plan.yaml").write_text(
        "seed: 5\nsentences: lines.txt\n"
        "systems: [{name: W, folder: ours.zip}, {name: Q, folder: short.zip}]"
    )
    plan = load_as(Plan, tmp_path / "plan.yaml")
    test = await booth.do({"id": booth.store.add(plan).id}, "make")
    assert [clip["item"] for clip in test["flagged"]] == ["s4"]
    ours = {"name": "W", "folder": plan.systems[0].folder}

    await edited(booth, test)
    assert booth.store.get((await booth.settled(test["id"]))["id"]).plan == plan
    other = {"name": "Q", "folder": str(tmp_path / "other.zip")}
    assert "not among the uploads" in (await edited(booth, test, systems=[ours, other])).text

    whole = {"name": "Q", "folder": await booth.upload("Quokka", 4)}
    await edited(booth, test, systems=[ours, whole])
    test = await booth.settled(test["id"])
    assert (test["flagged"], test["clips_tried"]) == ([], 8)


async def test_an_uploaded_list_is_kept_only_if_it_says_more_than_the_box_can(booth):
    async def upload(name, data):
        return (await booth.owner.post("lists", params={"name": name}, content=data)).json()

    plain = await upload("a.csv", 'id,text\na1,"This | that."\n')
    assert (plain["text"], plain["kept"]) == ('a1|"This | that."', None)
    assert "in a zip" in (await upload("meta.lst", rig.SEED_TTS_LIST))["error"]["message"]
    assert "holds no list" in (await upload("w.ZIP", rig.zip_of("Walrus", 1)))["error"]["message"]
    uploads = booth.store.root / "uploads"
    assert list(uploads.iterdir()) == []

    table = await upload("t.tsv", "id\ttext\tseed\na\tOne.\t4\nb\tTwo.\t\n")
    assert table["kept"]["about"] == "2 lines from t.tsv, 1 with its own seed"
    kept = (await upload("set.zip", rig.seed_tts_zip()))["kept"]
    assert kept["references"] == ["prompt", "true"]
    systems = [{"name": name, "folder": await booth.upload(name)} for name in ("Walrus", "Quokka")]
    test = await booth.draft(systems=systems, list=kept["name"])
    lines = booth.store.get(test["id"]).plan.sentences
    assert [line.text for line in lines] == ["One.", "Two."]
    (await edited(booth, test, title="Again")).raise_for_status()
    assert booth.store.get((await booth.settled(test["id"]))["id"]).plan.sentences == lines

    for path in uploads.iterdir():
        os.utime(path, (0, 0))
    await booth.owner.get("tests")
    needed = {kept["name"], *(system["folder"] for system in systems)}
    assert {path.name for path in uploads.iterdir()} == needed
