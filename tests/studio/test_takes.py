import asyncio
import os
from contextlib import aclosing

import numpy as np
import pytest

from tests.support.stand_in import Fault
from tests.support.takes import make, resume, samples_of, start
from tests.support.texts import story
from tests.support.waiting import eventually
from voicebooth.core.audio import Audio
from voicebooth.core.errors import (
    Conflict,
    EngineFailed,
    EngineUnavailable,
    InvalidInput,
    NotFound,
    TooLarge,
)
from voicebooth.core.people import OWNER, Person
from voicebooth.core.settings import Settings
from voicebooth.studio.order import Order
from voicebooth.studio.studio import open_studio
from voicebooth.studio.takes.export import export_captions, file_stem

SENTENCE = "The ferry leaves at dawn, and the harbour is already awake."


async def test_one_segment_is_stored_exactly_as_the_engine_sent_it(studio, engines):
    made = await make(studio, "gepard", SENTENCE, seed=5)
    take = studio.take(OWNER, made.id)
    [sent] = engines["gepard"].requests
    assert np.array_equal(samples_of(studio, take), sent.samples)
    assert (take.status, take.text, take.seed, take.licence) == (
        "finished",
        SENTENCE,
        5,
        "Apache-2.0",
    )
    assert sent.body["seed"] == 5
    assert take.first_audio_ms > 0
    assert take.real_time_factor > 0


async def test_each_take_draws_its_own_seed_and_each_segment_records_the_one_it_was_sent(
    studio, engines
):
    takes = [await make(studio, "gepard", story(700)) for _ in range(2)]
    assert takes[0].seed != takes[1].seed
    recorded = [(part.segment.text, part.heard.seed) for take in takes for part in take.parts]
    assert sorted(recorded) == sorted((r.text, r.body["seed"]) for r in engines["gepard"].requests)


async def test_a_model_that_cannot_stream_is_asked_for_several_segments_at_once(studio, engines):
    engine = engines["indextts-2.5"]
    engine.next_faults.extend([Fault.STALL_NOW] * 4)
    start(studio, "indextts-2.5", story(1500), voice="piper-lj")
    await eventually(lambda: engine.in_flight == 4)


async def test_segments_that_come_out_of_order_are_heard_in_order(studio, engines):
    engine = engines["indextts-2.5"]
    engine.first_chunk_s, engine.jitter_s = 0.3, 0.2
    job = start(studio, "indextts-2.5", story(1500), voice="piper-lj")
    live = [event.pcm16() async for event in job.follow() if isinstance(event, Audio)]
    take = await job.wait()
    whole = samples_of(studio, take)
    assert b"".join(live) == whole.tobytes()
    assert engine.peak_in_flight <= 4
    by_seed = {request.body["seed"]: request.samples for request in engine.requests}
    for part, first, end in take.spans():
        assert np.array_equal(whole[first + 200 : end], by_seed[part.heard.seed][200:])


async def test_a_pause_is_silence_of_its_length_and_the_joins_do_not_click(studio, engines):
    take = await make(studio, "voxtral-tts", "Wait for it. [pause 1.5s] There it is.")
    (_, _, end), (_, first, _) = take.spans()
    samples = samples_of(studio, take).astype(int)
    assert first - end == 1.5 * 24_000
    assert not samples[end + 120 : first].any()
    assert [r.text for r in engines["voxtral-tts"].requests] == ["Wait for it.", "There it is."]
    largest_step = max(
        abs(np.diff(r.samples.astype(int))).max() for r in engines["voxtral-tts"].requests
    )
    assert abs(np.diff(samples)).max() <= largest_step * 1.05


async def test_reading_from_any_sample_gives_the_same_sound_as_reading_it_all(studio):
    take = await make(
        studio, "gepard", "[pause 0.2s] One moment. [pause 0.3s] Here it is. [pause 1s]"
    )
    whole = samples_of(studio, take)
    assert len(whole) == round(take.duration_s * take.rate_hz)
    edges = [edge + step for _, *span in take.spans() for edge in span for step in (-50, 0, 50)]
    for first in [*edges, len(whole), len(whole) + 1]:
        assert np.array_equal(samples_of(studio, take, first), whole[first:])


async def test_a_failure_keeps_what_came_and_resuming_remakes_only_the_rest(studio, engines):
    engine = engines["gepard"]
    text = "The first part is fine. [pause 1s] The second part breaks off in the middle of itself."
    engine.next_faults.extend([None, Fault.FAIL_MIDWAY])
    job = start(studio, "gepard", text)
    with pytest.raises(EngineFailed):
        await job.wait()
    failed = studio.take(OWNER, job.take.id)
    assert failed.status == "failed"
    assert [part.is_made for part in failed.parts] == [True, False]
    partial = engine.requests[1].samples
    assert np.array_equal(samples_of(studio, failed)[200 - len(partial) :], partial[200:])
    assert file_stem(failed).endswith("-incomplete")

    await resume(studio, failed.id).wait()
    resumed = studio.take(OWNER, failed.id)
    assert (resumed.status, resumed.error) == ("finished", None)
    assert [len(part.versions) for part in resumed.parts] == [1, 1]
    assert [request.body for request in engine.requests[2:]] == [engine.requests[1].body]


async def test_what_was_heard_survives_a_resume_that_is_cut_short_or_fails(studio, engines):
    engines["gepard"].next_faults.extend([Fault.FAIL_MIDWAY, Fault.STALL_NOW, Fault.FAIL_NOW])
    job = start(studio, "gepard", SENTENCE)
    with pytest.raises(EngineFailed):
        await job.wait()
    take_id, heard = job.take.id, engines["gepard"].requests[0].samples

    resume(studio, take_id)
    await eventually(
        lambda: engines["gepard"].in_flight and studio.takes.find(OWNER)[0].status == "running"
    )
    # As another process would find it, if this one were killed now.
    assert np.array_equal(samples_of(studio, studio.takes.get(OWNER, take_id)), heard)
    await studio.stop(OWNER, take_id)
    with pytest.raises(EngineFailed):
        await resume(studio, take_id).wait()
    assert np.array_equal(samples_of(studio, studio.take(OWNER, take_id)), heard)


async def test_a_take_is_not_held_by_whatever_process_now_has_its_makers_pid(studio):
    take = await make(studio, "gepard", SENTENCE)
    with studio.database.writing() as db:
        db.execute(
            "UPDATE takes SET status = 'running', pid = ?, pid_started_at = 1", [os.getppid()]
        )
        db.execute("UPDATE segments SET chosen = NULL")
    assert studio.take(OWNER, take.id).status == "interrupted"


async def test_stop_closes_the_engines_requests_and_keeps_the_audio(studio, engines):
    engine = engines["gepard"]
    engine.real_time_factor = 5
    job = start(studio, "gepard", story(3000))
    await eventually(lambda: engine.in_flight == 4)
    await studio.stop(OWNER, job.take.id)
    await eventually(lambda: engine.in_flight == 0)
    take = studio.take(OWNER, job.take.id)
    assert all(request.aborted for request in engine.requests)
    assert take.status == "stopped"
    assert np.array_equal(samples_of(studio, take), engine.requests[0].samples)


async def test_a_take_that_nobody_follows_is_stopped(studio, engines):
    order = Order(model="gepard", text="This one STALLMID and never ends by itself.")
    job = studio.start(OWNER, order, unattended_s=0.3)
    async with aclosing(job.follow()) as events:
        await anext(events)
        await asyncio.sleep(0.6)
        assert job.take.status == "running"
    assert (await job.wait()).status == "stopped"
    await eventually(lambda: engines["gepard"].aborts == 1)


async def test_a_reader_that_does_not_read_holds_nothing_up(studio):
    job = start(studio, "gepard", story(2000))
    async with aclosing(job.follow()) as events:
        await anext(events)
        assert (await job.wait()).status == "finished"


async def test_a_long_take_lets_another_person_in(studio, engines):
    engines["gepard"].real_time_factor = 0.02
    chapter = start(studio, "gepard", story(50_000))
    await eventually(lambda: engines["gepard"].in_flight == 4)
    await make(studio, "gepard", SENTENCE, person=Person("somebody else"))
    assert sum(part.is_made for part in chapter.take.parts) < 20


async def test_a_remake_has_a_new_seed_and_the_earlier_version_can_be_had_back(studio, engines):
    take = await make(studio, "gepard", "Here is one. [pause 1s] Here is another.")
    before = samples_of(studio, take)
    remade = await studio.remake(OWNER, take.id, 1).wait()
    assert engines["gepard"].requests[-1].text == "Here is another."
    assert [len(part.versions) for part in remade.parts] == [1, 2]
    assert len({version.seed for version in remade.parts[1].versions}) == 2
    assert not np.array_equal(samples_of(studio, studio.take(OWNER, take.id)), before)
    await studio.choose(OWNER, take.id, 1, 0)
    assert np.array_equal(samples_of(studio, studio.take(OWNER, take.id)), before)


async def test_a_remake_that_fails_leaves_the_take_as_it_was(studio, engines):
    take = await make(studio, "gepard", SENTENCE)
    engines["gepard"].next_faults.append(Fault.FAIL_MIDWAY)
    with pytest.raises(EngineFailed):
        await studio.remake(OWNER, take.id, 0).wait()
    after = studio.take(OWNER, take.id)
    assert after.status == "finished"
    assert np.array_equal(samples_of(studio, after), samples_of(studio, take))


async def test_a_take_can_be_remade_the_moment_that_its_follower_sees_it_end(studio):
    job = start(studio, "gepard", SENTENCE)
    for versions in (2, 3):
        async for _ in job.follow():
            pass
        job = studio.remake(OWNER, job.take.id, 0)
        async for _ in job.waits():
            pass
        assert (job.error, len(job.take.parts[0].versions)) == (None, versions)


async def test_a_running_take_cannot_be_remade(studio):
    job = start(studio, "gepard", "This one STALLMID and never ends by itself.")
    with pytest.raises(Conflict, match="still being made"):
        studio.remake(OWNER, job.take.id, 0)


async def test_a_segment_that_reaches_the_cap_is_marked(studio):
    take = await make(studio, "gepard", "This is fine. [pause 1s] This will RUNON for ever.")
    kinds = [{f.kind for f in part.findings} for part in studio.take(OWNER, take.id).parts]
    assert kinds[0] == set()
    assert "cut_off" in kinds[1]


async def test_a_model_with_no_engine_says_how_to_get_one_and_leaves_no_take():
    async with open_studio(Settings()) as studio:
        with pytest.raises(EngineUnavailable, match="--engine gepard=URL"):
            await make(studio, "gepard", SENTENCE)
        assert studio.takes.find(OWNER) == []


@pytest.mark.parametrize(
    ("model", "text", "options", "error", "words"),
    [
        ("gepard", "🎉🎉🎉", {}, InvalidInput, "(?i)nothing to s"),
        ("gepard", "今天天气很好。", {}, InvalidInput, "Breeze"),
        ("piper", "今天天气很好。", {}, InvalidInput, "Breeze"),
        ("gepard", story(5000) + " [pause 99999s] Done.", {}, InvalidInput, "60"),
        ("gepard", "a" * 100_001, {}, TooLarge, "100,000"),
        ("gepard", SENTENCE, {"speed": 2}, InvalidInput, "`speed`"),
        ("gepard", SENTENCE, {"voice": "piper-lj"}, InvalidInput, "cannot clone"),
        ("gepard", "Hello. [emotion sad] Goodbye.", {}, InvalidInput, "cannot switch emotion"),
        ("piper", SENTENCE, {"seed": 1}, InvalidInput, "`seed`"),
        ("voxtral-tts", story(5000) + " [voice nobody] Hi.", {}, InvalidInput, "nobody"),
        ("indextts-2", SENTENCE, {"ref_audio": "file:///etc/hosts"}, InvalidInput, "your library"),
        ("indextts-2", SENTENCE, {"ref_audio": ["piper-lj"]}, InvalidInput, "your library"),
        ("nonesuch", SENTENCE, {}, NotFound, "gepard"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
async def test_a_bad_order_is_refused_before_anything_is_sent(
    studio, engines, model, text, options, error, words
):
    with pytest.raises(error, match=words):
        start(studio, model, text, **options)
    assert not any(engine.requests for engine in engines.values())


async def test_the_library_finds_stars_and_deletes_only_ones_own(studio):
    mine = await make(studio, "gepard", "Die Straße is 100% _quiet_ tonight.")
    other = await make(studio, "gepard", SENTENCE)
    stranger = Person("stranger")

    def found(person=OWNER, **query):
        return [take.id for take in studio.takes.find(person, **query)]

    assert found() == [other.id, mine.id]
    assert found(search="TONIGHT strasse") == found(search="%") == [mine.id]
    assert found(before=other.created_at) == [mine.id]
    assert found(stranger) == []
    studio.takes.star(OWNER, mine.id, True)
    assert found(starred=True) == [mine.id]
    with pytest.raises(NotFound):
        await studio.delete(stranger, mine.id)
    await studio.delete(OWNER, mine.id)
    assert found() == [other.id]
    assert [path.name for path in (studio.settings.data_dir / "takes").iterdir()] == [other.id]


async def test_users_text_stays_text_in_file_names_and_captions(studio):
    take = await make(studio, "gepard", "../<script>alert(1)</script> =SUM(A1:A9) {{7*7}}")
    assert file_stem(take) == f"gepard-script-alert-1-script-sum-{take.id[:6]}"
    assert "<script>" not in export_captions(take, "vtt")
