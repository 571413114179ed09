import os
import shutil

import pytest

from tests.support.app import attached, run_command
from voicebooth.cli.say.ordering import read_text
from voicebooth.core.errors import InvalidInput
from voicebooth.facts import example_clip_path, example_voices

LJ = example_clip_path(example_voices()["piper-lj"])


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


def test_no_output_lands_on_an_input(engines, tmp_path):
    def run(*arguments):
        return run_command(tmp_path / "data", *arguments, cwd=tmp_path)

    shutil.copy(LJ, tmp_path / "me.flac")
    (tmp_path / "link.flac").symlink_to("me.flac")
    (tmp_path / "a.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nHello there.\n")
    (tmp_path / "twin.vtt").hardlink_to(tmp_path / "a.srt")
    say = ["say", "--model=indextts-2", *attached(engines)]
    assert run(*say, "Hello.", "--reference=me.flac", "-o", "first.wav").returncode == 0
    [take], [clip] = tmp_path.glob("data/takes/*"), tmp_path.glob("data/clips/*.flac")
    inputs = {path: path.read_bytes() for path in (tmp_path / "me.flac", tmp_path / "a.srt", clip)}
    for arguments in (
        [*say, "Hello.", "--reference=me.flac", "-o", "me.flac"],
        [*say, "Hello.", "--reference=link.flac", "-o", "data/../me.flac"],
        [*say, "Hello.", "--voice=piper-lj", "--set=emo_audio=me.flac", "-o", "link.flac"],
        [*say, "--file=a.srt", "--voice=piper-lj", "-o", "b.wav", "--captions=twin.vtt"],
        ["takes", "export", take.name, "-o", clip],
        ["takes", "resume", take.name, "-o", clip],
        ["listening", "export", "any", "-o", clip],
        ["listening", "report", "--ratings=a.srt", "--html=twin.vtt"],
    ):
        assert "would be written over" in run(*arguments).stderr, arguments
    assert inputs == {path: path.read_bytes() for path in inputs}
    assert run("takes", "export", take.name, "-o", "first.wav").returncode == 0


def test_a_whole_recording_expires_where_no_server_ever_runs(engines, tmp_path):
    say = ["say", "Hello.", "--model=indextts-2", f"--reference={LJ}", "-o", tmp_path / "a.wav"]
    assert run_command(tmp_path / "data", *say, *attached(engines)).returncode == 0
    [old] = tmp_path.glob("data/clips/recordings/*")
    os.utime(old, (0, 0))
    assert run_command(tmp_path / "data", "takes", "list").returncode == 0
    assert not old.exists()
    assert len(list(tmp_path.glob("data/clips/*.flac"))) == 1
