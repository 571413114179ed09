import pytest

from tests.support.app import attached, run_command
from voicebooth.cli.say.ordering import read_text
from voicebooth.core.errors import InvalidInput


def test_several_files_are_spoken_in_order_and_what_is_left_out_is_told(engines, tmp_path):
    (tmp_path / "b.md").write_text("The first ![a cat](cat.png)")
    (tmp_path / "a.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nand the second.\n")
    arguments = ["say", "--file", "b.md", "--file", "a.srt", "-o", "out.wav", "--model=gepard"]
    arguments += ["--captions", "out.vtt", *attached(engines)]
    done = run_command(tmp_path / "data", *arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    cues = (tmp_path / "out.vtt").read_text().split("\n\n")[1:]
    assert [cue.splitlines()[1] for cue in cues] == ["The first", "and the second."]
    assert "b.md: Left out: 1 image.\na.srt: Left out: the times of 1 cue." in done.stderr


def test_a_refusal_names_its_file(tmp_path):
    (tmp_path / "a.md").write_text("Hello")
    (tmp_path / "b.csv").write_text("id,text")
    with pytest.raises(InvalidInput, match=r"b\.csv: This file is a table"):
        read_text(None, [tmp_path / "a.md", tmp_path / "b.csv"])
