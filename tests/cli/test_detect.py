import json

from tests.support.app import run_command
from tests.support.marking import speech, with_mark
from voicebooth.core.audio import Audio


def test_each_file_gets_its_answer_or_its_own_reason(tmp_path):
    files = {
        "marked.wav": with_mark(speech()).wav(),
        "plain.wav": speech().wav(),
        "empty.wav": b"",
        "words.wav": b"Not audio at all.",
        "silent.wav": Audio.silence(5, 24_000).wav(),
        "short.wav": Audio(speech().samples[:5], 24_000).wav(),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)

    good = run_command(tmp_path / "data", "detect", "marked.wav", "plain.wav", cwd=tmp_path)
    assert (good.returncode, good.stdout.splitlines()) == (
        0,
        ["marked.wav: marked (confidence 1.00)", "plain.wav: no mark found (confidence 0.00)"],
    )

    every = run_command(tmp_path / "data", "detect", *files, "gone.wav", "--json", cwd=tmp_path)
    rows = json.loads(every.stdout)
    assert [row["file"] for row in rows] == [*files, "gone.wav"]
    assert [row["marked"] for row in rows] == [True, False, *[None] * 5]
    assert rows[0]["confidence"] > 0.95
    assert every.returncode == 1
    reasons = ["not audio", "not audio", "too little sound", "too little sound", "No such file"]
    for row, line, reason in zip(rows[2:], every.stderr.splitlines(), reasons, strict=True):
        assert line == f"{row['file']}: {row['error']}"
        assert reason in line
