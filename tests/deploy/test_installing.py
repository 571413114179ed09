"""The ways in which the app is installed, each from a copy of the source and outside it."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas
import pytest
import soundfile

from tests.support.app import ROOT, App, environment
from tests.support.browser import Booth
from voicebooth.facts import example_voices

pytestmark = [pytest.mark.shipping, pytest.mark.timeout(900)]

UV = Path(sys.executable).with_name("uv")
COMMON_NAMES = ("api", "cli", "core", "engines", "listening", "presets", "studio", "ui")
SPEAKS = re.compile(r"voicebooth\.(say|batch)\(")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A git repository of the files as they stand."""
    folder = tmp_path_factory.mktemp("source")
    listed = run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in (name for name in listed.splitlines() if (ROOT / name).is_file()):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    git = ["git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for step in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        run(*git, *step)
    return folder


def install(folder, requirement, *options):
    run(UV, "venv", "-p", sys.executable, folder / "env")
    run(UV, "pip", "install", "-p", folder / "env", *options, requirement, cwd=folder)
    return folder / "env" / "bin" / "voicebooth"


def assert_it_speaks(command, folder, **variables):
    variables = environment(folder / "data", **{"PYTHONPATH": ""} | variables)
    run(command, "say", "Hello from a new home.", "-o", "out.wav", cwd=folder, env=variables)
    assert abs(soundfile.read(folder / "out.wav")[0]).max() > 0.3


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(UV, "build", "--wheel", "-o", folder, source)
    [wheel] = folder.glob("*.whl")
    return wheel


def test_the_wheel_holds_one_package(wheel):
    with zipfile.ZipFile(wheel) as archive:
        tops = {name.partition("/")[0] for name in archive.namelist()}
    assert {top for top in tops if not top.endswith(".dist-info")} == {"voicebooth"}


@pytest.mark.parametrize("editable", [False, True], ids=["wheel", "editable"])
def test_it_works_beside_the_users_own_modules_and_leaves_them_their_names(
    source, wheel, editable, tmp_path, browser
):
    options = ["-c", source / "requirements.txt", *(["-e"] if editable else [])]
    command = install(tmp_path, source if editable else wheel, *options)
    for name in COMMON_NAMES:
        (tmp_path / f"{name}.py").write_text("MINE = True\n")
    (tmp_path / "core.py").unlink()
    # A folder with no __init__.py gives way to any package of its name, wherever that lies.
    (tmp_path / "core").mkdir()
    (tmp_path / "core/losses.py").write_text("MINE = True\n")
    page = (ROOT / "docs/reference/python.md").read_text(encoding="utf-8")
    examples = [
        code for code in re.findall(r"(?s)```python\n(.*?)```", page) if SPEAKS.search(code)
    ]
    own = [name.replace("core", "core.losses") for name in COMMON_NAMES]
    script = [*examples, *(f"import {name}; assert {name}.MINE" for name in own)]
    (tmp_path / "notebook.py").write_text("\n".join(script))

    variables = environment(tmp_path / "data", PYTHONPATH=".")
    run(command.with_name("python"), "notebook.py", cwd=tmp_path, env=variables)
    assert (tmp_path / "hello.wav").exists()
    assert list((tmp_path / "clips").glob("*.wav"))
    assert_it_speaks(command, tmp_path, PYTHONPATH=".")
    app = App(tmp_path, PYTHONPATH=".")
    app.command = [command, "serve"]
    with app, Booth(browser, app.url) as booth:
        booth.speak("Hello.")
        booth.wait_until_played()
        assert booth.played().any()
        # A worker makes this.
        assert booth.download("MP3").path().stat().st_size


def test_the_transcribe_extra_works_with_the_newest_packages(source, tmp_path):
    command = install(tmp_path, f"voicebooth[transcribe] @ git+{source.as_uri()}")
    variables = environment(tmp_path / "data", PYTHONPATH="")
    del variables["VOICEBOOTH_WHISPER_MODEL"]
    clip = ROOT / "presets/voices/piper-lj.flac"
    run(command, "voices", "add", "Mine", clip, cwd=tmp_path, env=variables)
    listed = run(command, "voices", "list", cwd=tmp_path, env=variables | {"COLUMNS": "400"})
    [row] = (row for row in listed.splitlines() if row.startswith("Mine"))
    assert " ".join(example_voices()["piper-lj"].transcript.split()[:4]) in row


def test_the_score_extra_works_with_the_newest_packages(source, tmp_path):
    command = install(tmp_path, f"voicebooth[score] @ git+{source.as_uri()}")
    variables = environment(tmp_path / "data", PYTHONPATH="")
    del variables["VOICEBOOTH_WHISPER_MODEL"]
    plan = {
        "sentences": ["The ferry leaves at dawn.", "Nobody had brought an umbrella."],
        "reference": {"voice": "piper-lj"},
        "systems": [{"name": "LJ", "model": "piper"}],
    }
    (tmp_path / "plan.yaml").write_text(json.dumps(plan))
    run(command, "evaluate", "plan.yaml", "-o", "scores", cwd=tmp_path, env=variables)
    scores = pandas.read_csv(tmp_path / "scores/scores.csv")
    assert scores["likeness"].min() > 0.6
    # Piper cannot be seeded, and a short clip of it may score 3. Noise scores about 1.4.
    assert scores["quality"].mean() > 2.5


def test_a_git_url_speaks(source, tmp_path):
    assert_it_speaks(install(tmp_path, f"git+{source.as_uri()}"), tmp_path)


def test_app_py_serves(tmp_path):
    app = App(tmp_path)
    app.command = [sys.executable, ROOT / "app.py"]
    with app:
        assert app.http.get("/health").json() == {"status": "ok"}


@pytest.mark.parametrize("python", ["3.11", "3.13"])
@pytest.mark.parametrize("platform", ["aarch64-apple-darwin", "x86_64-pc-windows-msvc"])
def test_the_pins_resolve_without_a_compiler(platform, python, tmp_path):
    pins = run(
        *[UV, "pip", "compile", ROOT / "requirements.txt", ROOT / "pyproject.toml"],
        *["--python-platform", platform, "--python-version", python],
        # docopt, which num2words needs, is plain Python with no wheel.
        *["--only-binary", ":all:", "--no-binary", "docopt"],
        env=environment(tmp_path, MACOSX_DEPLOYMENT_TARGET="14.0"),
    )
    assert "piper-tts==" in pins
