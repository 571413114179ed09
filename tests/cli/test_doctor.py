import re
import sys

import pytest
import soundfile

from tests.engines.sharing.described_machine import DescribedMachine
from tests.support.app import run_command
from tests.support.stand_in import Fault, StandIn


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
    assert len(list((tmp_path / "out").glob("*.wav"))) == 4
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
    assert len(re.findall(r"\| indextts-2 \| .* \| 16.0 GiB \|", report)) == 4
    assert not machine.running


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
