"""Evaluations, with the real scorers.

With RETAKE_PICTURES=1, the guide's picture is taken again.
"""

import csv
import json
import os
import re
import shlex
import shutil
from xml.etree import ElementTree

import httpx
import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

import voicebooth
from tests.listening import rig
from tests.support.app import ROOT, App, run_command
from tests.support.browser import Booth
from voicebooth.core.audio import Audio
from voicebooth.core.errors import Conflict, InvalidInput
from voicebooth.listening.store import Store
from voicebooth.studio.audio.voice_activity import runs
from voicebooth.studio.storage.database import Database

pytestmark = [pytest.mark.transcribe, pytest.mark.timeout(900)]

GUIDE = (ROOT / "docs/guides/evaluate.md").read_text(encoding="utf-8")
WHISPER = "openai/whisper-tiny"
# The second sentence of each speaker, model-labelled. Their first is the reference.
SECOND = {
    "p229": "It will include the Black Watch, the Royal Highland Regiment.",
    "p230": "I'm afraid to say anything.",
    "p232": "We have to look at everything before we make any final decision.",
    "p237": "Perhaps it's because I haven't finished the first two races.",
}


def blocks(language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", GUIDE)


def rate_everything(link, name):
    """A simulated listener with no preference, who passes the attention checks."""
    with httpx.Client(base_url=link, timeout=60) as client:
        home = f"listeners/{client.post('listeners', json={'name': name}).json()['token']}"
        trials = client.get(home).json()["trials"]
        while trials:
            path = f"{home}/trials/{trials[0]['position']}"
            clips = [client.get(f"{path}/{clip}").content for clip in trials[0]["clips"]]
            a, b = (is_noise(clip) for clip in clips)
            trials = client.post(path, json={"scores": [3 * (a - b)]}).json()["trials"]


def is_noise(wav):
    samples = np.frombuffer(wav, "<i2", offset=44)[4000:24_000].astype(float)
    levels = samples.reshape(20, -1).std(axis=1)
    return int(levels.min() > 0.5 * levels.max())


def test_the_guide_leads_from_a_list_to_scores_beside_ratings(tmp_path, browser):
    app = App(tmp_path, whisper_model=WHISPER)

    def run(line, status=0):
        done = run_command(
            app.data_dir, *shlex.split(line)[1:], cwd=tmp_path, whisper_model=WHISPER
        )
        assert done.returncode == status, done.stderr
        return done

    (tmp_path / "lines.csv").write_text(*blocks("csv"))
    (tmp_path / "plan.yaml").write_text(*blocks("yaml"))
    batch, evaluate, guard, handover, report = blocks("sh")
    run(batch)
    assert soundfile.info(tmp_path / "clips" / "ferry.wav").samplerate == 16_000

    printed = run(evaluate).stdout
    assert "Likeness: John is clearly worse than LJ." in printed
    assert f"{WHISPER}. Likeness by Resemblyzer" in printed
    folder = tmp_path / "scores"
    kept = (path for path in folder.rglob("*.*") if path.suffix not in (".html", ".json"))
    before = {path: path.read_bytes() for path in kept}
    summary = json.loads(run(guard, status=3).stdout)
    assert {path: path.read_bytes() for path in before} == before
    assert summary["reused"] == 20
    lj, john = (system["scores"] for system in summary["systems"])
    assert lj["likeness"]["mean"] > 0.8 > 0.7 > john["likeness"]["mean"]
    assert lj["wer"]["mean"] < 0.2
    assert lj["quality"]["mean"] > 3.5
    assert 0 < lj["real_time_factor"]["half_width"] < lj["real_time_factor"]["mean"]

    test_id = run(handover).stdout.split()[1]
    store = Store(Database(app.data_dir))
    test = store.get(test_id)
    if test.status == "draft":
        # Piper cannot be seeded, so once in a while it makes a doubtful clip.
        run(f"voicebooth listening open {test_id}")
    [scored] = folder.glob("clips/john-*/rain.wav")
    heard = soundfile.read(store.frozen_clip(test, "rain", "John"))[0]
    assert np.corrcoef(heard, soundfile.read(scored)[0])[0, 1] > 0.9999

    with app, Booth(browser, app.url, viewport={"width": 1100, "height": 1000}) as booth:
        for name in ("Simulated 1", "Simulated 2"):
            rate_everything(f"{app.url}/listen/{test.link}/", name)
        beside = run(report.replace("TEST", test_id)).stdout
        assert f"{john['likeness']['mean']:.3f}" in beside
        assert "Scores beside the ratings" in (tmp_path / "listeners.html").read_text()

        page = booth.tab("Listening tests").page
        expect(page.get_by_role("heading", name="Scores beside the ratings")).to_be_visible()
        page.get_by_role("button", name="Scores · finished").click()
        expect(page.get_by_text("Whisper heard:").first).to_be_visible()
        if os.environ.get("RETAKE_PICTURES"):
            area = page.locator("article.report").bounding_box() | {"height": 960}
            page.screenshot(path=ROOT / "docs/images/evaluation.png", clip=area, full_page=True)
        player = page.locator("vb-listening audio").first
        assert player.evaluate("async (a) => { await a.play(); return a.duration; }") > 1
        saved = []
        for label in ("Save the figure", "Save the rows"):
            with page.expect_download() as download:
                page.get_by_role("link", name=label).click()
            saved.append(download.value.path().read_text(encoding="utf-8-sig"))
        assert "Word errors" in "".join(ElementTree.fromstring(saved[0]).itertext())
        assert len([*csv.DictReader(saved[1].splitlines())]) == 20

        scored.write_bytes(scored.with_name("keys.wav").read_bytes())
        booth.button("Make it a listening test").click()
        expect(page.get_by_text("for line rain has changed")).to_be_visible()
        page.get_by_role("checkbox", name="John").uncheck()
        page.get_by_label("Lines to draw").fill("3")
        booth.button("Make it a listening test").click()
        expect(page.get_by_text("MOS · LJ ·")).to_be_visible()


def test_the_page_scores_zips_and_carries_on_after_a_stop_and_a_restart(tmp_path, browser):
    with App(tmp_path) as app, Booth(browser, app.url) as booth:
        page = booth.tab("Listening tests").page
        booth.box("Title").fill("<b>Tones</b>")
        rows = page.get_by_role("list", name="Systems").get_by_role("listitem").all()
        for row, name, lacks in zip(rows, ("Walrus", "Quokka"), ({}, {"s3": None}), strict=True):
            row.get_by_label("Source").select_option(label="Clips made elsewhere (zip)")
            upload = {"name": f"{name}.zip", "mimeType": "", "buffer": rig.zip_of(name, 3, **lacks)}
            row.locator("input[type=file]").set_input_files(upload)
            expect(row.get_by_label("Name", exact=True)).to_have_value(name)
        booth.box("Sentences").fill("")
        booth.button("Score them").dblclick()
        booth.button("Stop").click()
        expect(booth.button("Carry on")).to_be_visible()
        for path in (app.data_dir / "listening" / "uploads").iterdir():
            os.utime(path, (0, 0))
        app.kill()
        app.start()
        booth.reload()
        page.get_by_role("button", name="Scores · unfinished").click()
        booth.button("Carry on").click()

        expect(page.get_by_text("“Quokka” failed on 1 line")).to_be_visible(timeout=300_000)
        expect(page.get_by_role("heading", name="<b>Tones</b>")).to_have_count(2)
        expect(
            page.get_by_text("Likeness was not scored: no line has a reference.")
        ).to_be_visible()
        booth.button("Delete this evaluation").click()
        booth.agree_to_delete()
        expect(page.get_by_role("form", name="New test")).to_be_visible()
        assert [*(app.data_dir / "evaluations").iterdir()] == []


def test_each_spoiling_of_real_speech_lowers_its_own_score_and_a_quieter_copy_none(
    shared_data, tmp_path
):
    firsts, seconds = {}, {}
    for name in SECOND:
        samples, rate_hz = soundfile.read(shared_data / "speech" / f"{name}.flac")
        join = max(runs(samples == 0), key=np.ptp)
        firsts[name], seconds[name] = samples[: join[0]], samples[join[1] :]
    rng, names = np.random.default_rng(0), [*SECOND]
    copies = {
        "prompts": firsts,
        "clean": seconds,
        "quiet": {name: each / 10 for name, each in seconds.items()},
        "noisy": {n: s + rng.normal(0, s.std() / 2, len(s)) for n, s in seconds.items()},
        "cut": {name: each[: len(each) // 2] for name, each in seconds.items()},
        "other": {name: seconds[names[at - 1]] for at, name in enumerate(names)},
    }
    for kind, clips in copies.items():
        (tmp_path / kind).mkdir()
        for name, samples in clips.items():
            soundfile.write(tmp_path / kind / f"{name}.wav", samples, rate_hz)
    lines = (f"{name}|Other words.|prompts/{name}.wav|{text}" for name, text in SECOND.items())
    (tmp_path / "meta.lst").write_text("\n".join(lines))
    systems = [{"name": kind, "folder": tmp_path / kind} for kind in [*copies][1:]]
    plan = {"sentences": tmp_path / "meta.lst", "systems": systems}

    scored = voicebooth.evaluate(plan, tmp_path / "out", whisper_model=WHISPER)

    rows = scored.rows().set_index(["system", "item"])[["wer", "likeness", "quality"]]
    print(rows.to_string(), *scored.summary.verdict, sep="\n")
    change = {kind: rows.loc[kind] - rows.loc["clean"] for kind in [*copies][2:]}
    assert (change["noisy"]["quality"] < -1).all()
    assert (change["cut"]["wer"] > 0.1).all()
    assert (change["other"]["likeness"] < -0.05).all()
    losses = change["quiet"] * [1, -1, -1]
    assert (losses.max() < [0.001, 0.005, 0.02]).all()
    assert "quiet" not in {pair.worse for pair in scored.summary.worse_than("clean")}

    (tmp_path / "scores.csv").write_text("mine")
    with pytest.raises(Conflict, match=r"scores\.csv would be written over"):
        voicebooth.evaluate(plan, tmp_path)
    shutil.rmtree(tmp_path / "cut")
    with pytest.raises(InvalidInput, match="“cut”: There is no folder"):
        voicebooth.evaluate(plan, tmp_path / "out", whisper_model=WHISPER)
    assert "Whisper heard" in scored._repr_html_()


def test_a_hub_model_scores_likeness_only_if_it_has_a_speaker_head(tmp_path):
    """The weights are random, so this shows how such a model is run, and not how well it does."""
    from voicebooth.listening.scores.worker import Question, answer
    from voicebooth.studio.checks.whisper_worker import do_without_torchaudio

    do_without_torchaudio()
    import transformers as hub

    hub.set_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = hub.WavLMConfig(**sizes, intermediate_size=32, conv_dim=[16] * 7, tdnn_dim=[16] * 5)
    for name, kind in (("speakers", hub.WavLMForXVector), ("headless", hub.WavLMModel)):
        kind(config).save_pretrained(tmp_path / name)
        hub.Wav2Vec2FeatureExtractor().save_pretrained(tmp_path / name)
    lj, john = (
        Audio(*soundfile.read(ROOT / f"presets/voices/piper-{name}.flac", dtype="float32")).wav()
        for name in ("lj", "john")
    )

    def likeness(model, clip):
        return answer(clip, [Question("likeness", str(tmp_path / model), reference=lj)])[0]

    assert likeness("speakers", lj) == pytest.approx(1, abs=1e-3)
    assert likeness("speakers", john) < likeness("speakers", lj)
    with pytest.raises(InvalidInput, match="not trained to tell speakers apart"):
        likeness("headless", lj)
