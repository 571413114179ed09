"""A real server with the image's variables on a Space. A plain folder stands for the bucket."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from tests.deploy.rehearsal import image_environment
from tests.listening import rig
from tests.studio.buckets import holds
from tests.support.app import App, attached, environment, run_command
from tests.support.waiting import wait_until
from voicebooth.facts import example_clip_path, example_voices

VISITOR = "visitor-" + "a" * 20
PLACES = (
    "HOME",
    "HF_HOME",
    "VLLM_CACHE_ROOT",
    "TORCHINDUCTOR_CACHE_DIR",
    "TRITON_CACHE_DIR",
    "VOICEBOOTH_DATA_DIR",
    "VOICEBOOTH_ENGINE_STATE_DIR",
)


def inherited(folder, **variables):
    """The variables that the command's children get in the image."""
    script = (
        "import atexit, json, os; from voicebooth.cli.main import main;"
        "atexit.register(lambda: print(json.dumps(dict(os.environ)))); main(['--help'])"
    )
    env = environment(folder, **image_environment(folder) | variables)
    output = subprocess.check_output([sys.executable, "-c", script], env=env, text=True)
    return json.loads(output.splitlines()[-1])


def test_in_plain_docker_everything_stays_on_the_volume(tmp_path):
    env = inherited(tmp_path)
    assert all(Path(env[name]).is_relative_to(tmp_path / "data") for name in PLACES)
    assert env["VOICEBOOTH_DATA_DIR"] == f"{tmp_path}/data/voicebooth"
    assert env["HF_HOME"] == f"{tmp_path}/data/huggingface"
    assert "VOICEBOOTH_BUCKET_DIR" not in env


def test_on_a_space_only_the_library_is_in_the_bucket(tmp_path):
    env = inherited(tmp_path, SPACE_ID="you/booth")
    assert all(Path(env[name]).is_relative_to(tmp_path / "opt/local") for name in PLACES)
    assert env["VOICEBOOTH_BUCKET_DIR"] == f"{tmp_path}/data/voicebooth"


def test_on_a_space_the_owners_own_places_are_respected(tmp_path):
    env = inherited(tmp_path, SPACE_ID="you/booth", HF_HOME="/hub", VOICEBOOTH_DATA_DIR="/kept/vb")
    assert (env["HF_HOME"], env["VOICEBOOTH_BUCKET_DIR"]) == ("/hub", "/kept/vb")
    assert env["VOICEBOOTH_DATA_DIR"] == f"{tmp_path}/opt/local/voicebooth"


def rate_everything(anybody, test):
    """Returns the address of the first clip that was heard."""
    token = anybody.post(f"{test['link']}listeners", json={"name": "Ada"}).json()["token"]
    path = f"{test['link']}listeners/{token}"
    first = anybody.get(path).json()["trials"][0]
    while trials := anybody.get(path).json()["trials"]:
        anybody.post(f"{path}/trials/{trials[0]['position']}", json={"scores": [4]})
    return f"{path}/trials/{first['position']}/{first['clips'][0]}"


def everything_of(owner, test):
    """What the owner can see and hear."""
    takes, voices = owner.get("api/takes").json(), owner.get("api/voices").json()
    exports = [owner.post(f"api/takes/{t['id']}/export", json={"format": "wav"}) for t in takes]
    sounds = [export.json()["url"] for export in exports]
    sounds += [f"api/clips/{voice['id']}/audio" for voice in voices]
    sounds += [test["first_clip"]]
    return {
        "takes": takes,
        "voices": voices,
        "sounds": [owner.get(path).raise_for_status().content for path in sounds],
        "ratings": owner.get(f"api/listening/tests/{test['id']}/ratings").text,
    }


def test_a_space_that_is_killed_and_loses_its_disk_has_its_library_again(engines, tmp_path):
    disk, volume = tmp_path / "opt/local", tmp_path / "data"
    variables = image_environment(tmp_path) | {
        "SPACE_ID": "you/booth",
        "VOICEBOOTH_HOST": "127.0.0.1",
        "VOICEBOOTH_PUBLIC": "true",
        "VOICEBOOTH_BUCKET_SYNC_S": "0.1",
    }

    def voicebooth(*arguments):
        done = run_command(volume, *arguments, cwd=tmp_path, **variables)
        assert done.returncode == 0, done.stderr
        return done.stdout

    space = App(tmp_path, *attached(engines), **variables)
    with space:
        key = (disk / "voicebooth/api-key").read_text().strip()
        owner, visitor = space.client(key), space.client(VISITOR)
        recording = example_clip_path(example_voices()["piper-john"]).read_bytes()
        clip = owner.post("api/clips", content=recording).json()["id"]
        owner.post("api/voices", json={"clip": clip, "name": "Jo"}).raise_for_status()
        space.speak("gepard", "The ferry leaves at dawn. [pause 1s] Do not be late.", owner)
        test = rig.open_test(owner, "mos")
        test["first_clip"] = rate_everything(space.http, test)
        space.speak("gepard", "A secret of the visitor's.", visitor)
        voicebooth("say", "Said beside the server.", "--model=gepard", "-o", "said.wav")
        wait_until(lambda: holds(volume, "secret of the visitor"))
        before = everything_of(owner, test)
        visitor.delete("api/me").raise_for_status()
        wait_until(lambda: not holds(volume, "secret of the visitor"))
        space.kill()
    assert len(before["takes"]) == 2
    assert "Jo" in [voice["name"] for voice in before["voices"]]
    assert before["ratings"].count("Ada") > 1

    shutil.rmtree(disk)
    space.variables["VOICEBOOTH_BUCKET_SYNC_S"] = "3600"
    with space:
        assert everything_of(owner, test) == before
        assert visitor.get("api/takes").json() == []
        space.speak("gepard", "Said just before an ordinary stop.", owner)
    assert holds(volume, "just before an ordinary stop")
    assert [path.name for path in volume.iterdir()] == ["voicebooth"]

    shutil.rmtree(disk)
    assert "Marsupials" in voicebooth("listening", "list")
