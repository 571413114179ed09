"""`voicebooth listening`, in a process of its own."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.listening import rig
from tests.support.app import COMMAND, environment, run_command
from tests.support.stand_in import Fault
from tests.support.waiting import wait_until


@pytest.fixture
def listening(tmp_path):
    return lambda *arguments: run_command(tmp_path / "data", "listening", *arguments, cwd=tmp_path)


def test_a_killed_create_carries_on_where_it_stopped(listening, tmp_path, engines):
    engine = engines["gepard"]
    engine.next_faults.extend([None, None, Fault.STALL_MIDWAY])
    (tmp_path / "plan.yaml").write_text(
        "method: mos\nsentences: [Good morning to you., Good evening to you., Good night to you.]\n"
        "systems: [{name: G, model: gepard}]\n"
    )
    arguments = ["create", "plan.yaml", f"--engine=gepard={engine.url}"]
    command = [*COMMAND, "listening", *arguments]
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment(tmp_path / "data"), stdout=subprocess.PIPE
    ) as first:
        try:
            test_id = first.stdout.readline().split()[1].decode()
            wait_until(lambda: "2 of 3 clips" in listening("show", test_id).stdout, timeout_s=120)
        finally:
            first.kill()

    second = listening(*arguments)

    assert second.stdout.startswith(f"Test {test_id}\nListening test: 3 of 3 clips"), second.stderr
    assert len(engine.requests) == 4


def test_failed_and_doubtful_clips_are_shown_before_anything_is_frozen(listening, tmp_path):
    (tmp_path / "walrus").mkdir()
    for name in ("s1", "s2"):
        (tmp_path / "walrus" / f"{name}.wav").write_bytes(rig.clip(**rig.SOURCES["Walrus"]))
    (tmp_path / "quokka.zip").write_bytes(rig.zip_of("Quokka", 1))
    (tmp_path / "lines.txt").write_text(
        f"s1|{'This is far too much to say in half a second. ' * 3}\ns2|Two.\n"
    )
    (tmp_path / "plan.yaml").write_text(
        "sentences: lines.txt\nsystems: [{name: W, folder: walrus}, {name: Q, folder: quokka.zip}]"
    )

    made = listening("create", "plan.yaml")
    assert made.returncode == 1
    assert "Doubtful: W, sentence s1." in made.stdout
    assert "Failed: Q, sentence s2." in made.stdout
    assert "link" not in made.stdout

    advised = re.search(r"`voicebooth listening (.*)`", made.stderr)[1].split()
    assert "/listen/" in listening(*advised).stdout
    assert re.search(rf"{advised[1]} +cmos +open", listening("list").stdout)


def test_open_leaves_sentences_out_and_puts_them_back(listening, tmp_path):
    (tmp_path / "w.zip").write_bytes(rig.zip_of("Walrus", 4, s1=rig.CLIPPED, s2=rig.CLIPPED))
    (tmp_path / "plan.yaml").write_text(
        "systems: [{name: W, folder: w.zip}, {name: X, folder: w.zip}]"
    )
    made = listening("create", "plan.yaml").stdout
    test_id = made.split()[1]
    assert "they were not checked for being cut short" in made
    assert "Warning: “W” and “X” have exactly the same sound on every sentence" in made
    files = re.findall(r"^  [WX]: (.*)", listening("show", test_id, "--clips").stdout, re.M)
    assert [Path(file).exists() for file in files] == [True] * 8

    flags = ("--leave-out-doubtful", "--leave-out", "S3", "--put-back", "s2")
    opened = listening("open", test_id, *flags).stdout
    assert re.findall(r"Left out for every system: sentence (\w+)", opened) == ["s1", "s3"]
    assert "Doubtful: W, sentence s2. It is clipped" in opened
    assert "frozen" in listening("open", test_id, "--put-back", "s1").stderr


def test_a_bad_ratings_file_gives_one_message_and_no_output(listening, tmp_path):
    (tmp_path / "r.csv").write_text("listener,item,system,score\na,1,x,7\n")
    done = listening("report", "--ratings", "r.csv", "--method", "MOS", "--html", "out.html")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("Row 2: the score 7 is off the mos scale of 1 to 5.")
    assert not (tmp_path / "out.html").exists()


def test_starting_the_app_loads_no_statistics(tmp_path):
    code = (
        "import sys, voicebooth.api.routes.listening, voicebooth.cli.listening;"
        "print({'pandas', 'scipy', 'statsmodels', 'pyloudnorm'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", code], env=environment(tmp_path)).strip()
        == b"set()"
    )
