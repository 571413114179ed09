import re
import sys

import pytest
import soundfile

from tests.runtime.gpu.described_machine import DescribedMachine
from tests.support.app import run_command
from tests.support.stand_in import Fault, StandIn
from voicebooth.cli.doctor import trials
from voicebooth.cli.doctor.visit import visit
from voicebooth.core.settings import Settings


def doctor(folder, *flags, **variables):
    result = run_command(folder / "data", "doctor", "-o", folder / "out", *flags, **variables)
    report = folder / "out/report.md"
    return result, report.read_text(encoding="utf-8") if report.exists() else None


def test_with_no_gpu_it_says_so_and_checks_piper_and_attached_engines(tmp_path):
    with StandIn("breeze-tts-2", first_chunk_s=0.2) as engine:
        engine.next_faults.extend([None, None, Fault.SILENT])
        flag = f"--engine=breeze-tts-2={engine.url}"
        result, report = doctor(tmp_path, flag, CUDA_VISIBLE_DEVICES="")
    assert result.returncode == 0, result.stderr
    assert "No NVIDIA GPU was found" in result.stdout
    assert "Not checked, for want of a GPU: gepard" in result.stdout
    assert int(re.search(r"breeze-tts-2 +design +(\d+) ms", result.stdout)[1]) >= 200
    assert re.search(r"\| breeze-tts-2 \| clone .* listen to it \|", report)
    assert re.search(r"\| piper \| preset voice .* ok \|", report)
    assert re.search(r"\| breeze-tts-2 \| 2 at once .* ok \|", report)
    assert engine.peak_in_flight == 2
    # As in any take, the designed voice is cloned for the later segments.
    assert "ref_audio" not in engine.requests[-4].body
    assert "ref_audio" in engine.requests[-1].body
    assert "Time to load" not in report
    assert len(list((tmp_path / "out").glob("*.wav"))) == 7
    assert soundfile.info(tmp_path / "out/piper-preset-voice.wav").duration > 2


@pytest.mark.skipif(sys.platform != "linux", reason="Engines run only on Linux.")
def test_on_a_gpu_it_measures_memory_and_goes_on_past_a_model_that_fails(tmp_path):
    machine = DescribedMachine(tmp_path / "machine")
    machine.describe(24, scripts=[{"prints": "No module named 'nemo'", "exits": 1}])
    variables = machine.environment | {"CUDA_VISIBLE_DEVICES": "0"}
    result, report = doctor(tmp_path, "--model=Gepard", "--model=indextts-2", **variables)
    assert result.returncode == 1
    assert "These could not speak: gepard." in result.stderr
    assert "Described 24 GB card, 24.0 of 24.0 GiB free" in report
    assert "NeMo is missing" in result.stdout
    assert "No module named 'nemo'" in report
    modes = re.findall(r"\| indextts-2 \| ([^|]+) \| \d+ ms .* \| 11.0 GiB \|", report)
    assert modes[4:] == ["4 at once", "whole take"]
    assert re.search(r"\| indextts-2 \| \d+ s \| 11.0 GiB \| 12 GiB \| ok \|", report)
    assert not machine.running


@pytest.mark.skipif(sys.platform != "linux", reason="Engines run only on Linux.")
@pytest.mark.parametrize("in_container", [False, True])
def test_a_peak_that_has_passed_is_held_against_the_budget(tmp_path, in_container):
    machine = DescribedMachine(tmp_path / "machine")
    machine.describe(24, others_gib=2, in_container=in_container, peak_gib=6.5)
    variables = machine.environment | {"CUDA_VISIBLE_DEVICES": "0"}
    result, report = doctor(tmp_path, "--model=gepard", **variables)
    assert result.returncode == 0, result.stderr
    assert re.search(r"\| gepard \| whole take .* \| 3.5 GiB \|", report)
    assert re.search(r"\| gepard \| \d+ s \| 6.5 GiB \| 4 GiB \| over budget \|", report)
    assert "VOICEBOOTH_BUDGET_GIB=gepard=7" in result.stdout


def test_an_engine_that_fails_only_with_its_places_full_fails_the_check(tmp_path):
    with StandIn("gepard") as engine:
        engine.next_faults.extend([None, None, *[Fault.STALL_NOW] * 3, Fault.FAIL_NOW])
        result, report = doctor(tmp_path, f"--engine=gepard={engine.url}", "--model=gepard")
    assert result.returncode == 1
    assert re.search(r"\| gepard \| 4 at once .* failed \|", report)
    assert re.search(r"\| gepard \| plain \| \d+ ms", report)


@pytest.mark.transcribe
@pytest.mark.parametrize(
    ("last_voice", "holds"),
    [("en_US-ljspeech-medium", True), ("en_US-john-medium", False), ("en_GB-cori-high", False)],
)
async def test_it_tells_whether_the_voice_holds_across_a_take(
    tmp_path, monkeypatch, last_voice, holds
):
    opening, _, last = trials.TAKE_TEXT.rpartition("\n")
    monkeypatch.setattr(trials, "TAKE_TEXT", f"{opening}\n[voice {last_voice}] {last}")
    await visit(Settings(data_dir=tmp_path / "data", whisper_model="off"), ["piper"], tmp_path)
    report = (tmp_path / "report.md").read_text(encoding="utf-8")
    assert re.search(r"\| piper \| whole take .* \| 0\.\d\d \| (ok|listen to it) \|", report)
    assert ("The voice seems to change" not in report) == holds


def test_an_unknown_model_is_refused_before_anything_is_written(tmp_path):
    result, _ = doctor(tmp_path, "--model=leopard")
    assert result.returncode == 1
    assert "no model called 'leopard'" in result.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.transcribe
def test_whisper_finds_pipers_words_and_none_in_a_tone(tmp_path):
    with StandIn("gepard") as engine:
        flags = (f"--engine=gepard={engine.url}", "--model=gepard", "--model=piper")
        _, report = doctor(tmp_path, *flags, whisper_model="openai/whisper-base")
    errors = dict(re.findall(r"\| (gepard|piper) \|.* (\d+) of 15 \|", report))
    assert int(errors["piper"]) <= 2
    assert int(errors["gepard"]) >= 10
