"""Making, taking and reading tests over HTTP, with a real studio and database."""

import asyncio
import io
import json

import numpy as np
import pyloudnorm
import pytest
import soundfile

from tests.listening import rig
from tests.listening.over_http import attentive
from tests.support.stand_in import Fault, StandIn
from voicebooth.api.routes import listening as owner_routes
from voicebooth.listening.panel import listeners
from voicebooth.listening.results import report_of, report_on_file
from voicebooth.listening.review import storage_warnings


@pytest.fixture
async def booth(start):
    return await start()


async def test_every_route_of_the_owners_needs_the_owners_key(booth):
    test = await booth.opened()
    for route in owner_routes.router.routes:
        path = route.path.format(test_id=test["id"], number=0)
        response = await booth.anybody.request(next(iter(route.methods)), path)
        assert response.status_code == 401, path


async def test_a_rating_sent_many_times_at_once_is_stored_once(booth):
    test = await booth.opened()
    home = await booth.join(test)
    await booth.anybody.post(f"{home}/trials/0", json={"scores": [0]})

    sent = [booth.anybody.post(f"{home}/trials/1", json={"scores": [2]}) for _ in range(6)]
    assert {response.status_code for response in await asyncio.gather(*sent)} == {200}
    await booth.anybody.post(f"{home}/trials/1", json={"scores": [-3]})

    assert [row["score"] for row in await booth.rows(test)] == ["2"]


@pytest.mark.parametrize(
    ("position", "body", "status"),
    [
        (0, {"scores": [4]}, 400),
        (0, {"scores": [1, 1]}, 400),
        (0, {"scores": [True]}, 400),
        (0, {"scores": [0] * 2000}, 413),
        (2, {"scores": [1]}, 409),
        (10**30, {"scores": [1]}, 400),
    ],
)
async def test_a_bad_answer_is_refused_and_changes_nothing(booth, position, body, status):
    home = await booth.join(await booth.opened())
    assert (await booth.anybody.post(f"{home}/trials/{position}", json=body)).status_code == status
    assert (await booth.anybody.get(home)).json()["trials"][0]["position"] == 0


async def test_a_clips_token_works_for_one_listener_and_one_trial(booth):
    test = await booth.opened()
    ann, bo = await booth.join(test), await booth.join(test, "Bo")
    token = (await booth.anybody.get(ann)).json()["trials"][0]["clips"][0]
    paths = [f"{ann}/trials/0/{token}", f"{ann}/trials/1/{token}", f"{bo}/trials/0/{token}"]
    assert [(await booth.anybody.get(path)).status_code for path in paths] == [200, 404, 404]


async def test_the_owner_sees_who_has_finished_and_a_preview_does_not_count(booth):
    test = await booth.opened()
    link = (await booth.owner.post(f"tests/{test['id']}/preview")).json()["link"]
    await booth.finish(link.replace("#", "listeners/"), attentive("cmos"))
    await booth.finish(await booth.join(test, " Ann "), attentive("cmos"))
    await booth.join(test, "ann")

    assert (await booth.settled(test["id"]))["listeners"] == [
        {"name": "Ann", "done": 6, "total": 6},
        {"name": "ann (2)", "done": 0, "total": 6},
    ]
    assert [row["listener"] for row in await booth.rows(test)] == ["Ann"] * 3


async def test_an_inattentive_listener_is_screened_out_here_and_in_the_export(booth):
    test = await booth.opened(method="mos")
    await booth.finish(await booth.join(test, "=Ann"), attentive("mos"))
    await booth.finish(await booth.join(test, "Bo"), lambda _: [5])
    exported = await booth.owner.get(f"tests/{test['id']}/ratings")

    ours = report_of(booth.store, booth.store.get(test["id"]))
    assert [(d.listener, d.reason) for d in ours.dropped_listeners] == [
        ("Bo", "failed 3 of 3 attention checks")
    ]
    assert [(system.name, system.mean) for system in ours.systems] == [("Quokka", 4), ("Walrus", 2)]
    assert [row["listener"] for row in await booth.rows(test)] == ["'=Ann"] * 6 + ["Bo"] * 6
    again = report_on_file(exported.content, "t", None)
    assert (again.systems, again.dropped_listeners) == (ours.systems, ours.dropped_listeners)


async def test_a_closed_test_takes_nothing_until_it_is_reopened(booth):
    test = await booth.opened()
    home = await booth.join(test)
    await booth.do(test, "close")
    assert (await booth.anybody.post(f"{home}/trials/0", json={"scores": [0]})).status_code == 409
    joining = await booth.anybody.post(f"{test['link']}listeners", json={"name": "Bo"})
    assert joining.status_code == 409
    await booth.do(test, "open")
    assert (await booth.anybody.post(f"{home}/trials/0", json={"scores": [0]})).status_code == 200


async def test_joining_is_bounded(booth, monkeypatch):
    monkeypatch.setattr(listeners, "MAX_JOINS_PER_MINUTE", 1)
    test = await booth.opened()
    await booth.join(test)
    refused = await booth.anybody.post(f"{test['link']}listeners", json={"name": "Bo"})
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "60")


async def test_deleting_a_test_removes_its_link_and_its_clips(booth):
    test = await booth.opened()
    await booth.join(test)
    await booth.owner.delete(f"tests/{test['id']}")
    assert (await booth.anybody.get(f"{test['link']}about")).status_code == 404
    assert [path.name for path in booth.store.root.iterdir()] == ["uploads"]


async def test_one_peaky_clip_is_flagged_and_lowers_every_clip_alike(booth):
    samples, rate_hz = soundfile.read(io.BytesIO(rig.clip(**rig.SOURCES["Walrus"])))
    samples[3000] = 0.99
    soundfile.write(peaky := io.BytesIO(), samples, rate_hz, format="WAV")
    systems = [{"name": "Walrus", "folder": await booth.upload("Walrus", s2=peaky.getvalue())}]
    reference = {"folder": await booth.upload("recorded")}
    test = await booth.opened(method="mushra", systems=systems, reference=reference)

    clips = await booth.finish(await booth.join(test), attentive("mushra"))
    sounds = [soundfile.read(io.BytesIO(clip)) for clip in clips]
    levels = [pyloudnorm.Meter(rate_hz).integrated_loudness(sound) for sound, rate_hz in sounds]
    assert "would lower every clip by" in test["flagged"][0]["reason"]
    assert np.ptp(levels) < 0.1
    assert max(levels) < -29
    assert max(abs(sound).max() for sound, _ in sounds) < 10 ** (-1 / 20)


async def test_a_sentence_that_a_system_fails_on_is_left_out_for_all_and_reported(booth):
    silence = rig.clip(440, 16_000, 0, 1, "WAV")
    broken = await booth.upload("Walrus", 5, s1=None, s2=silence, s3=b"not audio")
    whole = await booth.upload("Quokka", 5)
    test = await booth.draft(
        systems=[{"name": "Walrus", "folder": broken}, {"name": "Quokka", "folder": whole}]
    )
    causes = ["No audio file is named", "The clip is silent", "This file is not audio"]
    assert all(map(str.startswith, [clip["reason"] for clip in test["flagged"]], causes))
    assert (await booth.owner.post(f"tests/{test['id']}/open")).status_code == 409

    test = await booth.do(test, "open?leave_out_failed=true")
    await booth.finish(await booth.join(test), attentive("cmos"))

    assert sorted(row["item"] for row in await booth.rows(test)) == ["s4", "s5"]
    page = (await booth.owner.get(f"tests/{test['id']}/report")).json()["html"]
    assert page.count("failed, so that sentence was left out for every system") == 3
    assert page.count('src="data:audio/flac;base64,') == 4


async def test_clips_are_made_one_model_at_a_time_and_stay_out_of_the_library(start):
    with StandIn("gepard") as gepard, StandIn("voxtral-tts") as voxtral:
        booth = await start(gepard, voxtral)
        models = ["gepard", "voxtral-tts", "gepard"]
        systems = [{"name": f"s{n}", "model": model} for n, model in enumerate(models)]
        test = await booth.draft(systems=systems, sentences="Good morning.\nGood night.")

    assert (test["clips_tried"], len(gepard.requests), len(voxtral.requests)) == (6, 4, 2)
    assert max(r.received_at for r in gepard.requests) < voxtral.requests[0].received_at
    assert "needs about" in test["outlook"][0]
    assert "“s0” and “s2” have exactly the same sound" in test["warnings"][0]
    assert "there can be no verdict" in test["warnings"][1]
    assert (await booth.owner.get("http://booth/api/takes")).json() == []


async def test_an_engine_that_is_down_is_no_failure_and_only_missing_clips_are_made_later(start):
    with StandIn("gepard") as gepard, StandIn("voxtral-tts") as voxtral:
        booth = await start(gepard, voxtral)
        gepard.stop()
        systems = [{"name": "G", "model": "gepard"}, {"name": "V", "model": "voxtral-tts"}]
        test = await booth.draft(systems=systems, sentences="Good morning.\nGood night.")
        assert test["problem"].startswith("“G”")
        assert (test["clips_tried"], [c for c in test["flagged"] if c["failed"]]) == (2, [])
        assert (await booth.owner.post(f"tests/{test['id']}/open")).status_code == 409

        gepard.start()
        test = await booth.do(test, "make")

    assert (test["problem"], test["clips_tried"], len(voxtral.requests)) == (None, 4, 2)


async def test_a_remade_clip_gets_a_new_seed_and_the_report_says_so(start):
    with StandIn("gepard") as gepard:
        booth = await start(gepard)
        gepard.next_faults.append(Fault.FAIL_MIDWAY)
        systems = [{"name": "G", "model": "gepard"}]
        test = await booth.draft(method="mos", systems=systems, sentences="Good morning to you.")
        assert [clip["failed"] for clip in test["flagged"]] == [True]
        test = await booth.do(await booth.do(test, "make?again=all"), "open")

    await booth.finish(await booth.join(test), lambda _: [1])
    assert len({request.body["seed"] for request in gepard.requests}) == 2
    assert "took 2 attempts, and the last one passed" in (await booth.notes(test))[0]
    assert (await booth.owner.post(f"tests/{test['id']}/make?again=all")).status_code == 409


async def test_stopping_ends_the_engines_request(start):
    with StandIn("gepard") as gepard:
        booth = await start(gepard)
        plan = {"method": "mos", "systems": [{"name": "G", "model": "gepard"}]}
        made = await booth.owner.post("tests", json=plan | {"sentences": "Then STALLMID here."})
        while not gepard.in_flight:
            await asyncio.sleep(0.01)
        edit = plan | {"sentences": "Another."}
        assert (await booth.owner.put(f"tests/{made.json()['id']}", json=edit)).status_code == 409
        test = await booth.do(made.json(), "stop")
        while not gepard.aborts:
            await asyncio.sleep(0.01)

    assert (test["clips_tried"], test["problem"]) == (0, None)
    assert (await booth.owner.get("http://booth/api/takes")).json() == []


async def test_a_saved_voice_is_the_reference_for_likeness_and_must_be_heard_once(booth):
    voice = (await booth.owner.get("choices")).json()["saved_voices"][0]["value"]
    test = await booth.opened(question="likeness", reference={"voice": voice})
    home = await booth.join(test)
    trials = (await booth.anybody.get(home)).json()["trials"]

    assert [trial["must_hear_reference"] for trial in trials] == [True, False, False]
    sound = await booth.anybody.get(f"{home}/trials/0/{trials[0]['reference']}")
    assert soundfile.info(io.BytesIO(sound.content)).duration > 3


@pytest.mark.parametrize(
    ("system", "message"),
    [
        ({"folder": "../../clips"}, "not among the uploads"),
        ({"model": "pipr"}, "“x”: There is no model called"),
        ({"model": "piper", "settings": {"pitch": 2}}, "“x”: Piper does not use `pitch`"),
    ],
)
async def test_a_plan_that_cannot_work_is_refused_before_anything_is_made(booth, system, message):
    plan = {"method": "mos", "sentences": "Hello.", "systems": [{"name": "x", **system}]}
    response = await booth.owner.post("tests", content=json.dumps(plan))
    assert message in response.json()["error"]["message"]
    assert booth.store.all() == []


def test_the_owner_is_warned_on_a_space_with_no_storage(tmp_path, monkeypatch):
    monkeypatch.setenv("SPACE_ID", "team/booth")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "elsewhere"))
    monkeypatch.setattr("os.path.ismount", lambda path: path == tmp_path / "volume")
    assert "Space has no persistent storage" in storage_warnings(tmp_path / "data")[0]
    assert storage_warnings(tmp_path / "volume" / "data") == []
    nameless = f"9 1 8:1 /var/lib/docker/volumes/{'a1' * 32}/_data {tmp_path / 'volume'} rw\n"
    (tmp_path / "mountinfo").write_text(nameless)
    monkeypatch.setattr("voicebooth.studio.storage.bucket.mounts._MOUNTS", tmp_path / "mountinfo")
    assert "no persistent storage" in storage_warnings(tmp_path / "volume" / "data")[0]
