"""A second run into a folder, or on a draft, leaves what a first one would."""

import asyncio
import json
import random
import shutil
import zlib
from dataclasses import dataclass, field

import pytest
import soundfile
from huggingface_hub import snapshot_download

import voicebooth
from tests.listening import rig
from tests.runtime.gpu.conftest import machine  # noqa: F401
from tests.support.app import ROOT, run_command
from tests.support.outside_server import OutsideServer, encoded, tone
from tests.support.stand_in import StandIn
from voicebooth.core.settings import Settings
from voicebooth.facts import get_preset
from voicebooth.listening.making import make_clips
from voicebooth.listening.plans.plan import Plan
from voicebooth.listening.scores.handover import Choice, plan_from
from voicebooth.listening.store import Store
from voicebooth.studio.lines.line import Line
from voicebooth.studio.studio import open_studio
from voicebooth.studio.synthesis.local import LocalSynthesizer
from voicebooth.studio.synthesis.orders import Orders

SCORES = ["wer", "likeness", "quality", "delivery"]
WHISPER = "openai/whisper-tiny"
WORDS = ["ferry", "garden", "letter", "window", "river", "coffee"]


class Server(OutsideServer):
    """Its sound depends on all that it is sent, and on its `weights`."""

    def __init__(self, weights):
        super().__init__()
        self.weights = weights
        self.answer(self.sound)

    def sound(self):
        drawn = zlib.crc32(json.dumps([self.spoken[-1], self.weights]).encode())
        yield rig.clip(200 + drawn % 99_991 / 100, 24_000, 0.3, 1.5, "WAV")


@dataclass
class Inputs:
    """All that a run depends on. Each method with a `word` changes one thing."""

    folder: object
    servers: list
    texts: dict = field(default_factory=lambda: {"a": "To St *John* now.", "b": "Good night."})
    settings: dict = field(default_factory=dict)
    speaker: str = ""
    whisper: object = None

    def text(self, word):
        self.texts["b"] = f"Good {word}."

    def setting(self, word):
        self.settings["instructions"] = word

    def voice(self, word):
        self.speaker = word

    def recording(self, word):
        name = "lj" if word is None else "john"
        samples, rate_hz = soundfile.read(ROOT / f"presets/voices/piper-{name}.flac")
        soundfile.write(self.folder / "me.flac", samples[: 4 * rate_hz], rate_hz)

    def pronunciation(self, word):
        done = run_command(self.folder / "data", "pronunciations", "add", "St John", word)
        assert done.returncode == 0, done.stderr

    def server(self, word):
        self.servers.reverse()

    def served_model(self, word):
        self.servers[0].list_models(word)

    def weights(self, word):
        self.servers[0].weights = word

    def scorer(self, word):
        """This Whisper can say nothing that is in its first 20,000 tokens."""
        config = self.whisper / "generation_config.json"
        gagged = json.loads(config.read_text()) | {"suppress_tokens": [*range(20_000)]}
        config.write_text(json.dumps(gagged))

    def listed(self):
        a, b = self.texts.values()
        rows = f"a,{a},,,\nb,{b},{self.speaker},,\nc,Cloned.,,me.flac,My words.\n"
        (path := self.folder / "list.csv").write_text("id,text,voice,reference,transcript\n" + rows)
        return path

    def run(self, function, name, **options):
        listed = self.listed()
        options |= {"engine": [f"rival={self.servers[0].url}"], "engine_parallel": ["rival=1"]}
        if function == "batch":
            return voicebooth.batch(
                listed, self.folder / name, model="rival", settings=self.settings, **options
            )
        systems = [{"name": "Rival", "model": "rival", "settings": self.settings}]
        plan = {"sentences": listed, "systems": systems}
        return voicebooth.evaluate(plan, self.folder / name, **{"skip": SCORES} | options)

    def sounds(self, name):
        paths = (self.folder / name).rglob("*.wav")
        return {path.name: zlib.crc32(soundfile.read(path)[0].tobytes()) for path in paths}


@pytest.fixture
def inputs(tmp_path):
    with Server("one") as one, Server("two") as two:
        made = Inputs(tmp_path, [one, two])
        made.recording(None)
        yield made


@pytest.mark.parametrize("function", ["batch", "evaluate"])
def test_after_any_one_change_a_second_run_equals_a_run_into_a_fresh_folder(inputs, function):
    changes = ["text", "setting", "voice", "recording", "pronunciation", "server", "served_model"]
    # Nothing tells a batch of other weights behind the same address and name.
    changes += ["weights"] * (function == "evaluate")
    draw = random.Random(function)
    inputs.run(function, "out")
    for change in draw.sample(changes, len(changes)):
        before = inputs.sounds("out")
        getattr(inputs, change)(draw.choice(WORDS))
        inputs.run(function, "out")
        inputs.run(function, change)
        assert before != inputs.sounds("out") == inputs.sounds(change), change
        assert len(before) == 3


@pytest.mark.transcribe
def test_after_a_change_of_scorer_or_clips_the_scores_equal_those_of_a_fresh_folder(inputs):
    whisper = shutil.copytree(snapshot_download(WHISPER), inputs.folder / "whisper")
    inputs.whisper = whisper

    def heard(name):
        rows = inputs.run("evaluate", name, skip=SCORES[1:], whisper_model=str(whisper)).rows()
        return rows[["heard", "wer"]].values.tolist()

    draw, before = random.Random("scores"), heard("out")
    for change in draw.sample(["scorer", "weights"], 2):
        getattr(inputs, change)(draw.choice(WORDS))
        second = heard("out")
        assert second == heard(change), change
        assert second != before or change != "scorer"
        before = second


def test_a_launched_engine_makes_what_a_change_touches_and_nothing_else(machine, inputs):  # noqa: F811
    (tuned := inputs.folder / "tuned").mkdir()
    (tuned / "config.json").write_text("{}")
    inputs.weights = (tuned / "model.safetensors").write_text
    inputs.weights("first")
    inputs.voice = lambda _: setattr(inputs, "speaker", "piper-john")
    inputs.setting("calm")

    def run(name):
        options = {"model": "tuned", "checkpoint": [f"tuned=breeze-tts-2:{tuned}"], "seed": 1}
        made = voicebooth.batch(
            inputs.listed(), inputs.folder / name, settings=inputs.settings, **options
        )
        assert not made.failed
        return made.made, [row.stamp for row in made.rows], inputs.sounds(name)

    touched = {"text": 1, "setting": 3, "voice": 1, "recording": 1, "pronunciation": 1}
    touched["weights"] = 3
    draw = random.Random("launched")
    run("out")
    for change in draw.sample(list(touched), len(touched)):
        getattr(inputs, change)(draw.choice(WORDS))
        made, *results = run("out")
        assert (made, results) == (touched[change], list(run(change)[1:])), change
        assert run("out")[0] == 0, change


def test_a_finished_evaluation_asks_a_server_again_unless_told_to_reuse(inputs):
    def interrupt(stage, done, total):
        if stage.startswith("Scoring"):
            raise InterruptedError

    def asked_in_a_run(**options):
        inputs.servers[0].asked.clear()
        summary = inputs.run("evaluate", "out", **options).summary
        assert any("3 clips from an earlier run" in n for n in summary.notes) == bool(
            summary.reused
        )
        return len(inputs.servers[0].spoken), summary.reused

    assert [asked_in_a_run(), asked_in_a_run(reuse=True)] == [(3, 0), (0, 3)]
    # What a run with `reuse` leaves unfinished is still the finished one's.
    for reuse, expected in ((True, (3, 0)), (False, (0, 3))):
        with pytest.raises(InterruptedError):
            inputs.run("evaluate", "out", reuse=reuse, progress=interrupt)
        assert asked_in_a_run() == expected


@pytest.mark.transcribe
async def test_the_page_asks_a_server_again_unless_told_to_reuse(start, engines):
    owner = (await start(engine := engines["gepard"])).owner
    plan = {"sentences": {"a": "Good night."}, "systems": [{"name": "G", "model": "gepard"}]}
    path = f"evaluations/{(await owner.post('evaluations', json=plan)).json()['id']}"

    async def asked_so_far():
        while (shown := (await owner.get(path)).json())["progress"]:
            await asyncio.sleep(0.05)
        assert shown["finished"], shown["problem"]
        return len(engine.requests)

    assert await asked_so_far() == 1
    for action, expected in (("run?reuse=true", 1), ("run", 2)):
        (await owner.post(f"{path}/{action}")).raise_for_status()
        assert await asked_so_far() == expected


def test_a_launched_engine_is_asked_again_only_for_other_weights(machine, tmp_path):  # noqa: F811
    (weights := tmp_path / "tuned").mkdir()
    (weights / "config.json").write_text("{}")
    (weights / "model.safetensors").write_text("first")
    plan = {"sentences": {"a": "Good night."}, "systems": [{"name": "T", "model": "tuned"}]}

    def reused():
        options = {"skip": SCORES, "checkpoint": [f"tuned=gepard:{weights}"]}
        summary = voicebooth.evaluate(plan, tmp_path / "out", **options).summary
        assert not summary.systems[0].failed, summary.notes
        return summary.reused

    assert [reused(), reused()] == [0, 1]
    (weights / "model.safetensors").write_text("the second")
    assert reused() == 0


def test_a_batch_counts_a_new_address_for_one_of_our_models_as_a_change(tmp_path, engines):
    def made(engine):
        attached = [f"gepard={engine.url}"]
        return voicebooth.batch(["Good night."], tmp_path, model="gepard", engine=attached).made

    with StandIn("gepard") as other:
        assert [made(engines["gepard"]), made(engines["gepard"]), made(other)] == [1, 0, 1]


async def test_a_stamp_follows_what_an_engine_is_launched_with(monkeypatch):
    line = Line(id="a", text="Hello.", model="indextts-2", settings={"voice": "piper-lj"})

    async def stamp(**settings):
        async with open_studio(Settings(**settings)) as studio:
            return await Orders(LocalSynthesizer(studio)).stamp(line)

    first = await stamp()
    assert await stamp(budget_gib=["indextts-2=20"]) == first
    decoder = get_preset("indextts-2").launch.stages[1].always
    monkeypatch.setitem(decoder, "hf_overrides", {"diffusion_steps": 12})
    assert await stamp() != first


def test_two_models_that_give_the_same_samples_are_named(tmp_path):
    plan = {
        "sentences": {"a": "Good night."},
        "systems": [{"name": name, "model": name} for name in ("old", "new")],
    }
    with OutsideServer() as server:
        server.answer(encoded(tone()))
        engine = [f"{name}={server.url}" for name in ("old", "new")]
        notes = voicebooth.evaluate(plan, tmp_path, skip=SCORES, engine=engine).summary.notes
    assert any("“old” and “new” have the very same" in note for note in notes)


def test_a_test_never_opens_with_clips_from_before_its_folder_was_made_anew(tmp_path):
    def fill(source, *items):
        for item in items:
            (tmp_path / "clips" / f"{item}.wav").write_bytes(rig.clip(**rig.SOURCES[source]))

    def create():
        arguments = ["listening", "create", "plan.yaml", "--again"]
        return run_command(tmp_path / "data", *arguments, cwd=tmp_path)

    (tmp_path / "clips").mkdir()
    systems = [{"name": "Mine", "folder": "clips"}]
    plan = {"method": "mos", "sentences": {"s1": "One.", "s2": "Two."}, "systems": systems}
    (tmp_path / "plan.yaml").write_text(json.dumps(plan))
    fill("Walrus", "s1")
    assert "1 clip failed" in create().stderr
    fill("recorded", "s1", "s2")
    assert create().returncode == 0
    frozen = (tmp_path / "data" / "listening").glob("*/clips/*.wav")
    assert [rig.recognise(path.read_bytes()) for path in frozen].count("reference") == 2


async def test_a_draft_drops_the_scores_of_clips_that_have_been_replaced(studio, inputs):
    await asyncio.to_thread(inputs.run, "evaluate", "out")
    store = Store(studio.database)
    draft, has_scores = store.add(plan_from(inputs.folder / "out", Choice())), []
    for weights in ("one", "other"):
        inputs.weights(weights)
        await asyncio.to_thread(inputs.run, "evaluate", "out")
        await make_clips(studio, store, draft, lambda _: False, print, print)
        has_scores.append(bool(store.get(draft.id).plan.scores))
    assert has_scores == [True, False]


async def test_a_draft_remakes_the_clips_that_would_now_be_sent_otherwise(studio, engines):
    engine, store = engines["gepard"], Store(studio.database)
    lines = [{"id": "a", "text": "To St *John* now."}, {"id": "b", "text": "Good night."}]
    systems = [{"name": "G", "model": "gepard"}]
    draft = store.add(
        Plan.model_validate({"method": "mos", "sentences": lines, "systems": systems})
    )
    await make_clips(studio, store, draft, bool, print, print)
    engine.requests.clear()
    run_command(studio.settings.data_dir, "pronunciations", "add", "St John", "Sinjin")
    await make_clips(studio, store, draft, bool, print, print)
    assert [exchange.text for exchange in engine.requests] == ["To Sinjin now."]

    # With no engine to make others, the clips that it has are kept.
    async with open_studio(Settings()) as without:
        await make_clips(without, store, draft, bool, print, print)
    assert not any(clip.is_waiting for clip in store.clips(draft))
