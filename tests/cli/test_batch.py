"""`voicebooth batch`, in a process of its own."""

import json
import shutil
import subprocess

import numpy as np
import pyloudnorm
import pytest
import soundfile

import voicebooth
from tests.support.app import COMMAND, ROOT, attached, environment, run_command
from tests.support.stand_in import Fault
from tests.support.waiting import wait_until
from voicebooth.facts import example_clip_path, example_voices

LJ = example_voices()["piper-lj"]


def manifest(folder):
    rows = [*map(json.loads, (folder / "manifest.jsonl").read_text().splitlines())]
    return {row["id"]: row for row in rows}


@pytest.fixture
def batch(tmp_path, engines):
    def run(text, *flags, **settings):
        (tmp_path / "list.csv").write_text(text, encoding="utf-8")
        arguments = ["batch", "list.csv", "-o", "out", *attached(engines), *flags]
        return run_command(tmp_path / "data", *arguments, cwd=tmp_path, **settings)

    return run


def spoken(engine):
    texts = sorted(exchange.text for exchange in engine.requests)
    engine.requests.clear()
    return texts


def test_each_line_gets_its_file_and_bad_ones_do_not_stop_the_rest(batch, tmp_path, engines):
    shutil.copy(example_clip_path(LJ), tmp_path / "ann.flac")
    engines["gepard"].next_faults.extend([Fault.FAIL_MIDWAY])
    done = batch(
        "id,text,model,seed,emotion,reference,transcript\n"
        "a,Good morning to you.,,,,,\n"
        "b,Good evening to you.,indextts-2,5,sad,ann.flac,Her words.\n"
        "../c,Out of the folder.,,,,,\n"
        "d,No such feeling.,indextts-2,,smug,ann.flac,\n"
        "e,No such recording.,indextts-2,,,gone.wav,\n"
        "f,,,,,,\n"
        "g,This one is SILENT all through.,,,,,\n"
        "h,This one will RUNON for ever.,,,,,\n"
        "i,In her own voice.,piper,,,ann.flac,\n",
        "--model=gepard",
        "--seed=7",
    )

    out, rows = tmp_path / "out", manifest(tmp_path / "out")
    assert done.returncode == 1
    assert "4 made, 0 already there, 5 failed" in done.stderr
    assert sorted(path.name for path in tmp_path.rglob("*.wav")) == [f"{n}.wav" for n in "abgi"]
    assert [*rows] == ["a", "b", "../c", *"defghi"]
    causes = {"../c": "file's name", "d": "smug", "e": "gone.wav", "f": "no text", "h": "cut off"}
    for name, cause in causes.items():
        assert cause in rows[name]["error"]
        assert cause in done.stderr
    # Those that no engine was needed to refuse are told before any is spoken.
    assert done.stderr.index("smug") < done.stderr.index("Speaking")
    assert [rows[name]["seed"] for name in "abi"] == [7, 5, None]
    assert (rows["g"]["status"], rows["g"]["retries"] >= 2) == ("doubtful", True)
    assert rows["g"]["findings"][0]["kind"] == "silent"
    assert "Piper cannot clone" in rows["i"]["warnings"][0]
    assert rows["a"]["first_audio_ms"] > 0 < rows["a"]["real_time_factor"]
    [cloned] = engines["indextts-2"].requests
    assert cloned.body["extra_params"]["emo_vector"]
    assert np.array_equal(soundfile.read(out / "b.wav", dtype="int16")[0], cloned.samples)
    kept = [path for path in (tmp_path / "data").rglob("*") if path.suffix in (".pcm", ".flac")]
    assert kept == []
    assert "Good" not in run_command(tmp_path / "data", "takes", "list").stdout


def test_a_second_run_makes_only_what_is_missing_or_changed(batch, tmp_path, engines):
    engine, out = engines["gepard"], tmp_path / "out"
    lines = {
        name: f"This is the line called {name}."
        for name in ("one", "two", "three", "four", "Niamh")
    }

    def run(*flags):
        return batch("\n".join(map("|".join, lines.items())), "--model=gepard", *flags)

    assert run().returncode == 0
    assert len(spoken(engine)) == 5
    untouched = (out / "one.wav").stat().st_mtime_ns

    (out / "two.wav").unlink()
    (out / "three.wav").write_bytes(b"")
    lines["four"] = "These are other words."
    run_command(tmp_path / "data", "pronunciations", "add", "Niamh", "Neev")
    assert "4 made, 1 already there" in run().stderr
    assert spoken(engine) == [
        "These are other words.",
        *(f"This is the line called {name}." for name in ("Neev", "three", "two")),
    ]

    assert "still the one from an earlier run" in run("--set=speed=2").stderr
    assert "0 made, 5 already there" in run().stderr
    assert (spoken(engine), (out / "one.wav").stat().st_mtime_ns) == ([], untouched)

    (out / "manifest.jsonl").unlink()
    assert "5 made" in run("--loudness=-30", "--rate=16000", "--overwrite").stderr
    samples, rate_hz = soundfile.read(out / "one.wav")
    assert rate_hz == 16_000
    assert pyloudnorm.Meter(rate_hz).integrated_loudness(samples) == pytest.approx(-30, abs=0.1)


@pytest.mark.parametrize("other", ["said", "mended", "chapter"])
def test_only_this_lists_own_untouched_files_are_replaced(batch, tmp_path, engines, other):
    def run(*arguments):
        flags = ["--model=gepard", *attached(engines)]
        assert run_command(tmp_path / "data", *arguments, *flags, cwd=tmp_path).returncode == 0

    (tmp_path / "out").mkdir()
    (tmp_path / "one.txt").write_text("The first chapter.")
    if other == "mended":
        assert batch("01|Hello there.", "--model=gepard").returncode == 0
    if other == "chapter":
        run("batch", "one.txt", "-o", "out")
    else:
        run("say", "By hand.", "-o", "out/01.wav")
    before = (tmp_path / "out" / "01.wav").read_bytes()

    for _ in range(2):
        refused = batch("01|Hello there.", "--model=gepard")
        assert (refused.returncode, "--overwrite" in refused.stderr) == (1, True)
        assert (tmp_path / "out" / "01.wav").read_bytes() == before
    assert "1 made" in batch("01|Hello there.", "--model=gepard", "--overwrite").stderr


def test_a_list_with_no_file_is_known_by_most_of_its_lines(tmp_path, engines):
    def run(*lines):
        engine = [f"gepard={engines['gepard'].url}"]
        done = voicebooth.batch(lines, tmp_path / "out", model="gepard", engine=engine)
        return done.made, len(done.failed)

    assert run("One.", "Two.", "Three.") == (3, 0)
    assert [run("One.", "Two.", last) for last in ("Four.", "Five.")] == [(1, 0)] * 2
    assert [run(*(f"Line {n}." for n in range(8))) for _ in range(2)] == [(5, 3), (0, 3)]


def test_a_folder_of_an_earlier_release_serves_its_own_list_alone(batch, tmp_path):
    [earlier] = ROOT.glob("tests/promises/releases/70907ab/library/evaluations/*/clips/cool-*")
    shutil.copytree(earlier, tmp_path / "out")
    assert "--overwrite" in batch("yes|Another chapter.", "--model=gepard").stderr
    assert (tmp_path / "out" / "yes.wav").read_bytes() == (earlier / "yes.wav").read_bytes()
    assert "1 made" in batch("yes|Yes.", "--model=gepard").stderr


def test_no_output_lands_on_an_input_whatever_the_flags(batch, tmp_path):
    (tmp_path / "out").mkdir()
    recording = example_clip_path(LJ).read_bytes()
    for name in ("a", "b"):
        (tmp_path / "out" / f"{name}.flac").write_bytes(recording)
    flags = ["--model=indextts-2", "--format=flac", "--overwrite"]
    lines = "id,text,reference\na,One.,out/b.flac\nb,Two.,\nc,Three.,\n"
    assert (
        "1 made, 0 already there, 2 failed" in batch(lines, *flags, "--reference=out/a.flac").stderr
    )
    assert {(tmp_path / "out" / f"{name}.flac").read_bytes() for name in "ab"} == {recording}


def test_a_manifest_of_another_program_is_never_written_over(batch, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "manifest.jsonl").write_text('{"audio_filepath": "a1.wav"}\n')
    assert "is not Voicebooth's" in batch("a2|Hello there.", "--model=gepard").stderr
    assert "audio_filepath" in (tmp_path / "out" / "manifest.jsonl").read_text()


def test_killed_halfway_it_makes_no_finished_line_again(batch, tmp_path, engines):
    engine, out = engines["gepard"], tmp_path / "out"
    engine.first_chunk_s = 0.05
    engine.next_faults.extend([None] * 6 + [Fault.STALL_MIDWAY] * 4)
    lines = {f"n{number}": f"This is line number {number}." for number in range(16)}
    (tmp_path / "list.csv").write_text(text := "\n".join(map("|".join, lines.items())))
    command = [*COMMAND, "batch", "list.csv", "-o", "out", "--model=gepard", *attached(engines)]
    with subprocess.Popen(command, cwd=tmp_path, env=environment(tmp_path / "data")) as first:
        try:
            wait_until(lambda: len([*out.glob("*.wav")]) == 6 and engine.in_flight == 4, 120)
            assert "Another run is writing" in batch(text, "--model=gepard").stderr
        finally:
            first.kill()
    finished = {path.stem for path in out.glob("*.wav")}
    with (out / "manifest.jsonl").open("a") as file:
        file.write('{"id":"n15","stat')
    engine.requests.clear()

    assert "10 made, 6 already there" in batch(text, "--model=gepard").stderr
    assert spoken(engine) == sorted(lines[name] for name in lines.keys() - finished)
    assert ([*manifest(out)], engine.peak_in_flight) == ([*lines], 4)
    assert [*(tmp_path / "data" / "scratch").iterdir()] == []


def test_a_second_voicebooth_speaks_a_batch_as_an_outside_server(batch, tmp_path, app):
    done = batch("a1|Hello from outside.", "--model=rival", f"--engine=rival={app.url}")
    row = manifest(tmp_path / "out")["a1"]
    assert (done.returncode, row["model"], row["seed"]) == (0, "rival", None), done.stderr
    assert row["duration_s"] > 0.8
    assert b"rival (" in (tmp_path / "out" / "a1.wav").read_bytes()


@pytest.mark.transcribe
def test_a_check_never_passes_a_line_that_whisper_has_not_heard(batch, tmp_path):
    lines, piper = "a|Please close the window before you leave.", "--model=piper"
    assert "1 made" in batch(lines, piper).stderr

    without = batch(lines, piper, "--check", whisper_model=tmp_path)
    assert (without.returncode, "not all checked" in without.stderr) == (1, True)

    checked = batch(lines, piper, "--check", whisper_model="openai/whisper-tiny")
    assert (checked.returncode, "1 made" in checked.stderr) == (0, True), checked.stderr
    assert "0 made, 1 already there" in batch(lines, piper).stderr
