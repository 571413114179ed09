"""Commands that use a running Voicebooth, from a machine with no engine of its own."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.app import App, attached, run_command
from tests.support.stand_in import Fault
from tests.support.waiting import free_port, wait_until
from voicebooth.facts import example_clip_path, example_voices

KEY = "the-key-of-the-owner"
LJ = example_voices()["piper-lj"]


@pytest.fixture(scope="module")
def _server(_stand_ins, tmp_path_factory):
    flags = ["--public", f"--checkpoint=mine=gepard:{_stand_ins['gepard'].url}"]
    folder = tmp_path_factory.mktemp("team")
    with App(folder, *flags, *attached(_stand_ins), api_key=KEY, visitor_parallel_takes=1) as app:
        yield app


@pytest.fixture
def server(_server, engines):
    return _server


@pytest.fixture
def laptop(server, tmp_path):
    shutil.copy(example_clip_path(LJ), tmp_path / "ann.flac")

    def run(*arguments, key=KEY):
        variables = {"server": f"{server.url}/#tab=piper", "server_key": key}
        return run_command(tmp_path / "laptop", *arguments, cwd=tmp_path, **variables)

    return run


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.flac")}


def test_a_batch_gives_the_servers_own_files_and_outlasts_its_restart(
    server, laptop, tmp_path, engines
):
    assert (
        laptop("voices", "add", "Team", "ann.flac", "--transcript", LJ.transcript).returncode == 0
    )
    (tmp_path / "list.csv").write_text(
        "id,text,model,voice,reference,transcript\n"
        + "".join(f"g{n},This is line {n}. [pause 1s] And its end.,,,,\n" for n in range(4))
        + "saved,In a saved voice.,breeze-tts-2,Team,,\n"
        + "".join(f"i{n},Cloned line {n}.,indextts-2,,ann.flac,\n" for n in range(3))
    )
    flags = ["list.csv", "--model=mine", "--seed=3", "--format=flac", "--loudness=-20"]
    on_the_server = run_command(server.data_dir, "batch", *flags, "-o", "there", cwd=tmp_path)
    assert on_the_server.returncode == 0, on_the_server.stderr
    stalling = engines["gepard"]
    stalling.next_faults.extend([None, None, Fault.STALL_MIDWAY])

    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(laptop, "batch", *flags, "-o", "here")
        try:
            wait_until(lambda: len(files_in(tmp_path / "here")) == 3, timeout_s=120)
            uploads = server.log.count("POST /api/remote/clips 200") - 1
        finally:
            server.kill()
            server.start()
        done = running.result()

    assert done.returncode == 0, done.stderr
    assert "to come back" in done.stderr
    assert len(files_in(tmp_path / "here")) == 8
    assert files_in(tmp_path / "here") == files_in(tmp_path / "there")
    assert (uploads, server.log.count("/api/remote/clips")) == (1, 0)
    assert server.client(KEY).get("/api/takes").json() == []
    assert not (tmp_path / "laptop" / "voicebooth.db").exists()
    assert "0 made, 8 already there" in laptop("batch", *flags, "-o", "here").stderr


def test_a_visitor_keeps_voices_there_and_waits_their_limits_out(laptop, tmp_path, engines):
    def visitor(*arguments):
        return laptop(*arguments, key="")

    assert "--consent" in visitor("voices", "add", "Mine/1", "ann.flac").stderr
    assert "Saved the voice" in visitor("voices", "add", "Mine/1", "ann.flac", "--consent").stderr
    assert visitor("voices", "rename", "mine/1", "Own").returncode == 0
    assert "Own" in visitor("voices", "list").stdout
    assert "Own" not in laptop("voices", "list").stdout

    engines["indextts-2"].first_chunk_s = 0.5
    (tmp_path / "list.txt").write_text("The first line.\nThe second line.")
    done = visitor("batch", "list.txt", "-o", "out", "--model=indextts-2", "--voice=Own")
    assert "A visitor can have 1 takes" in done.stderr
    assert "2 made" in done.stderr

    assert visitor("voices", "remove", "Own").returncode == 0
    refused = visitor("say", "Hello.", "-o", "x.wav", "--model=indextts-2", "--voice=Own")
    assert "no `voice` called 'Own'" in refused.stderr


def test_say_writes_its_file_and_captions_here(laptop, tmp_path):
    done = laptop(
        "say", "Hello from afar.", "--model=mine", "--seed=4", "-o", "a.wav", "--captions=a.srt"
    )
    assert done.stderr.endswith("s by mine, seed 4.\n")
    assert b"mine (Gepard)" in (tmp_path / "a.wav").read_bytes()
    assert "Hello from afar." in (tmp_path / "a.srt").read_text()


def test_a_wrong_key_or_address_is_named_at_once(laptop, engines):
    assert "VOICEBOOTH_SERVER_KEY" in laptop("voices", "list", key="a-guess").stderr
    for address, cause in [
        (f"http://127.0.0.1:{free_port()}", "does not answer"),
        (engines["gepard"].url, "is not a Voicebooth"),
        ("gpu-box", "such as http://"),
    ]:
        assert cause in laptop("voices", "list", f"--server={address}").stderr


def test_pronunciations_and_preview_go_to_the_server_that_say_uses(laptop, engines, tmp_path):
    assert laptop("pronunciations", "add", "Niamh", "Nev").returncode == 0
    assert "It was “Nev”" in laptop("pronunciations", "add", "Niamh", "Neev").stderr
    assert "Neev" in laptop("pronunciations", "list").stdout
    assert "Niamh → Neev" in laptop("preview", "Hello, Niamh.", "--model=mine").stdout
    assert laptop("say", "Hello, Niamh.", "--model=mine", "-o", "a.wav").returncode == 0
    assert "Neev" in engines["gepard"].requests[-1].body["input"]
    assert "Neev" not in laptop("pronunciations", "list", "--server=").stdout
    assert "said as “Neev”" in laptop("pronunciations", "remove", "Niamh").stderr
    assert "Neev" not in laptop("preview", "Hello, Niamh.").stdout


def test_a_command_that_cannot_reach_the_server_does_not_act_here_instead(laptop, tmp_path):
    for command in ("takes list", "takes resume 1 -o a.wav", "backup copy"):
        assert "VOICEBOOTH_SERVER names another" in laptop(*command.split()).stderr
    assert not (tmp_path / "laptop").exists()
