import pytest

from engines.sharing.causes import OUT_OF_MEMORY
from engines.sharing.log import EngineLog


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
    assert not log.causes
    log.feed(b"CUDA out of memory\n" + b"  File traceback\n" * 1000)
    assert log.causes == {OUT_OF_MEMORY}
    assert len(log.tail()) == 200
