import pytest

from voicebooth.core.people import Person
from voicebooth.runtime.gpu.causes import OUT_OF_MEMORY, Cause, explain
from voicebooth.runtime.gpu.log import EngineLog


@pytest.mark.parametrize(
    "line",
    [
        "INFO Applied extra_params: {'top_k': 30, 'emo_text': 'SECRET'}",
        'DEBUG TTS speech request 1: text="it\'s SECRET"',
        "ERROR [{'loc': ('body',), 'input': 'SECRET'}]",
        "WARNING could not read data:audio/wav;base64,SECRET",
        "chunk SECRET" + "QUJD" * 100,
        "token hf_SECRET" + "a" * 30,
    ],
)
def test_what_people_sent_is_left_out(line):
    log = EngineLog()
    log.feed(line.encode() + b"\n")
    [kept] = log.tail()
    assert "SECRET" not in kept
    assert kept.startswith(line[:5])


def test_a_huge_line_arriving_in_pieces_is_kept_short():
    log = EngineLog()
    for piece in (b"\x1b[32mLoading\x1b[0m ", *[b"x y " * 16_000] * 50, b"\rdone\n"):
        log.feed(piece)
    first, second = log.tail()
    assert first.startswith("Loading x y")
    assert len(first) <= 1000
    assert second == "done"


def test_a_cause_is_remembered_after_its_line_has_gone_and_a_warning_is_none():
    log = EngineLog()
    log.add("WARNING Free memory on device cuda:0 (9/24 GiB) on startup is less than desired")
    log.add("WARNING /weights does not appear to have a file named speech_tokenizer/config.json.")
    assert not log.causes
    log.feed(b"CUDA out of memory\n" + b"  File traceback\n" * 1000)
    assert log.causes == {OUT_OF_MEMORY}
    assert len(log.tail()) == 200


@pytest.mark.parametrize(
    ("line", "reason", "advice"),
    [
        ("RuntimeError: Could not find nvcc and default cuda_home=", "CUDA toolkit", "SAMPLER"),
        ("/bin/sh: 1: /usr/local/cuda/bin/nvcc: not found", "CUDA toolkit", "SAMPLER"),
        ("RuntimeError: Failed to find C compiler. Please specify", "compiler", "build-essential"),
        ("InvalidCxxCompiler: No working C++ compiler found in", "compiler", "build-essential"),
        ("x.c:4:10: fatal error: stdlib.h: No such file", "compiler", "build-essential"),
        ("x.c:6:10: fatal error: Python.h: No such file or directory", "headers", "python3-dev"),
        ("x.c:6:10: fatal error: 'Python.h' file not found", "headers", "python3-dev"),
        ("ValueError: Bfloat16 is only supported on GPUs with compute", "GPU is too old", "8.0"),
        ("CUDA error: no kernel image is available for execution", "GPU is too old", "8.0"),
        ("The NVIDIA driver on your system is too old (found version 12080)", "driver", "580"),
        ("AssertionError: libcuda.so cannot found!", "CUDA library", "ldconfig"),
        ("pynvml.NVMLError_InvalidArgument: Invalid Argument", "no GPU", "CUDA_VISIBLE_DEVICES"),
        ("'/runs/step-4000' did not resolve to a registered Omni pipeline", "which", "checkpoint"),
        ("IndexTTS CAMPPlus checkpoint is missing from local bundle", "file is missing", "Copy"),
        ("IndexTTS2 S2Mel checkpoint 's2mel.pth' not found", "file is missing", "Copy"),
        ("FileNotFoundError: https://x/Edresson/Speaker_Encoder_H_ASP/", "codec", "PYTHONPATH"),
        ("httpx.ConnectError: [Errno -3] Temporary failure", "not be downloaded", "connection"),
        ("WARNING flash_attn is not installed. Falling back to PyTorch SDPA", "it ended", "log"),
        ("WARNING Your device doesn't support torch.bfloat16. Falling back", "it ended", "log"),
    ],
)
def test_each_known_line_has_its_reason_and_its_advice(line, reason, advice):
    log = EngineLog()
    log.add(f"(StageEngineCoreProc pid=71) ERROR {line}")
    failure = explain("Gepard", "its page", log.causes, Cause("", "it ended", log.crash_advice))
    assert reason in failure.reason
    assert advice in failure.advice
    assert failure.told_to(Person("visitor")).message == failure.reason


def test_a_stages_own_error_outlasts_the_lines_after_it_until_the_next_start():
    log = EngineLog()
    log.add("ERROR 01-01 [stage_engine_core_proc.py:260] ValueError: shapes {1} and text='Hi'")
    for _ in range(300):
        log.add("ERROR 01-01 [serving_speech.py:1785] EngineDeadError: an issue")
    log.add("INFO 01-01 [stats.py:1009] | num_tokens_out | 9 |")
    assert log.crash_advice == "A stage died of ValueError: shapes {1} and text= [removed]"
    assert "EngineDeadError" in log.tail()[-1]
    log.forget_causes()
    assert "ValueError" not in log.crash_advice
