"""What the showcase holds, and when it is made again."""

import asyncio
import time

import pytest

from tests.support.app import attached, run_command
from tests.support.stand_in import Fault, StandIn
from tests.support.waiting import eventually
from voicebooth.core.errors import NotFound
from voicebooth.core.people import OWNER, SHOWCASE, Person
from voicebooth.core.settings import Settings
from voicebooth.facts import all_presets, example_clip_path, example_voices
from voicebooth.studio import showcase
from voicebooth.studio.expiry import expire
from voicebooth.studio.order import Order
from voicebooth.studio.showcase.upkeep import Upkeep
from voicebooth.studio.studio import open_studio

BREEZE = "breeze-tts-2"


async def make_all(studio, engine):
    for piece in showcase.to_make(studio, engine):
        await showcase.make(studio, piece, lambda _: None)


def takes(studio, engine):
    return {piece.name: take for piece, take in showcase.stored(studio, engine)}


async def share(studio, name):
    with example_clip_path(example_voices()["piper-cori"]).open("rb") as file:
        clip = await studio.add_recording(OWNER, file, label="mine.flac", longest_s=None)
    voice = await studio.voices.save(OWNER, clip.id, name, f"What {name} said.")
    return studio.voices.edit(OWNER, voice.id, shared=True)


async def test_every_model_has_its_examples_and_each_voxtral_voice_a_sample(studio):
    for model, preset in all_presets().items():
        pieces = showcase.to_make(studio, model)
        for piece in pieces:
            studio.check(SHOWCASE, piece.order)
        assert {example.title for example in preset.examples} <= {piece.name for piece in pieces}
        assert len({piece.stamp for piece in pieces}) == len(pieces)
    samples = [piece for piece in showcase.to_make(studio, "voxtral-tts") if piece.use == "sample"]
    assert len({piece.order.settings["voice"] for piece in samples}) == 20


async def test_a_shared_voice_takes_over_the_cloning_examples_until_it_is_withdrawn(
    studio, engines
):
    await make_all(studio, BREEZE)
    before = takes(studio, BREEZE)
    voice = await share(studio, "Ada L")
    orders = {piece.name: piece.order for piece in showcase.to_make(studio, BREEZE)}
    assert "Late-night radio" not in orders
    assert orders["Clone a voice"].settings == {"ref_audio": voice.id, "ref_text": voice.transcript}
    assert "[voice Ada L]" in orders["A dialogue"].text
    assert "[voice piper-john]" in orders["A dialogue"].text
    showcase.prune(studio)
    assert takes(studio, BREEZE) == before

    engines[BREEZE].requests.clear()
    await make_all(studio, BREEZE)
    assert engines[BREEZE].requests[0].body["ref_text"] == "What Ada L said."
    in_her_voice = takes(studio, BREEZE)["Clone a voice"]
    assert in_her_voice != before["Clone a voice"]
    showcase.prune(studio)
    studio.voices.edit(OWNER, voice.id, shared=False)
    assert takes(studio, BREEZE) == before
    showcase.prune(studio)
    with pytest.raises(NotFound):
        studio.takes.get(SHOWCASE, in_her_voice)


async def test_a_changed_example_is_made_again_and_no_other(studio, monkeypatch):
    await make_all(studio, "gepard")
    assert not showcase.to_make(studio, "gepard")
    preset = all_presets()["gepard"]
    changed = preset.examples[0].model_copy(update={"text": "Other words."})
    preset = preset.model_copy(update={"examples": (changed, *preset.examples[1:])})
    monkeypatch.setitem(all_presets(), "gepard", preset)
    assert [piece.order.text for piece in showcase.to_make(studio, "gepard")] == ["Other words."]


async def test_another_server_makes_them_again_and_other_weights_never_play_the_old(engines):
    def settings(url):
        return Settings(engine=[f"gepard={url}"], checkpoint=[f"mine=gepard:{url}"])

    async with open_studio(settings(engines["gepard"].url)) as studio:
        await make_all(studio, "gepard")
        await make_all(studio, "mine")
        before = takes(studio, "gepard")
    with StandIn("gepard") as other:
        async with open_studio(settings(other.url)) as studio:
            assert not any(takes(studio, "mine").values())
            assert takes(studio, "gepard") == before
            await make_all(studio, "gepard")
            showcase.prune(studio)
            kept = {take.id for take in studio.takes.find(SHOWCASE)}
            assert kept == {*takes(studio, "gepard").values()}
            assert not kept & {*before.values()}


async def test_it_does_not_expire_and_a_damaged_take_is_made_again(studio, monkeypatch):
    await make_all(studio, "gepard")
    file = studio.settings.data_dir / "takes" / takes(studio, "gepard")["Weather"] / "0-0.pcm"
    file.write_bytes(bytes(file.stat().st_size))
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 48 * 3600)
    await expire(studio)
    assert [piece.name for piece in showcase.to_make(studio, "gepard")] == ["Weather"]


async def test_upkeep_stops_for_a_person_and_goes_on_afterwards(studio, engines):
    upkeep = Upkeep(studio)
    engines[BREEZE].first_chunk_s = engines["gepard"].first_chunk_s = 200
    working = asyncio.create_task(upkeep.catch_up())
    await eventually(lambda: engines[BREEZE].requests)
    job = studio.start(Person("ann"), Order(model="gepard", text="Me first."))
    await working
    await eventually(lambda: engines[BREEZE].aborts)
    assert sum(len(engine.requests) for engine in engines.values()) == 2
    assert {take.engine for take in studio.takes.find(SHOWCASE)} == {"piper"}
    await studio.stop(job.person, job.take.id)
    engines[BREEZE].first_chunk_s = engines["gepard"].first_chunk_s = 0
    engines["gepard"].next_faults.append(Fault.REFUSE)
    await upkeep.catch_up()
    await upkeep.catch_up()
    lacking = [piece.name for name in all_presets() for piece in showcase.to_make(studio, name)]
    assert lacking == ["Front desk"]


def test_the_command_makes_what_is_missing_and_names_what_it_cannot(engines, tmp_path):
    gepard = (*attached({"gepard": engines["gepard"]}), "--model=Gepard")
    done = run_command(tmp_path, "showcase", *gepard, "--model=voxtral-tts")
    assert done.returncode == 1
    assert "Gepard: made 5." in done.stderr
    assert "Voxtral TTS has no engine here" in done.stderr
    again = run_command(tmp_path, "showcase", *gepard)
    assert (again.returncode, again.stderr) == (0, "Gepard: up to date.\n")
    assert len(engines["gepard"].requests) == 5


async def test_it_is_not_held_to_the_visitors_disk_and_takes_none_of_it(engines):
    limits = {"visitor_disk_mb": 0.3, "all_visitors_disk_mb": 0.3}
    async with open_studio(
        Settings(engine=[f"gepard={engines['gepard'].url}"], **limits)
    ) as studio:
        await make_all(studio, "gepard")
        await expire(studio)
        assert studio.allowance.disk.of_all() == 0


async def test_loading_a_model_again_leaves_its_stored_takes_alone(studio):
    await make_all(studio, "gepard")
    before = takes(studio, "gepard")
    await showcase.load(studio, "gepard")
    assert {take.id for take in studio.takes.find(SHOWCASE)} == {*before.values()}
