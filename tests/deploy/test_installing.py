"""The ways in which the app is installed, each from a copy of the source and outside it."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import soundfile

from tests.support.app import ROOT, App, environment
from tests.support.browser import Booth

pytestmark = [pytest.mark.shipping, pytest.mark.timeout(900)]

UV = Path(sys.executable).with_name("uv")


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


def assert_it_speaks(command, folder):
    variables = environment(folder / "data", PYTHONPATH="")
    run(command, "say", "Hello from a new home.", "-o", "out.wav", cwd=folder, env=variables)
    assert abs(soundfile.read(folder / "out.wav")[0]).max() > 0.3


def test_the_wheel_speaks_and_serves_its_page(source, tmp_path, browser):
    run(UV, "build", "--wheel", "-o", tmp_path, source)
    [wheel] = tmp_path.glob("*.whl")
    command = install(tmp_path, wheel, "-c", source / "requirements.txt")
    assert_it_speaks(command, tmp_path)
    app = App(tmp_path, PYTHONPATH="")
    app.command = [command, "serve"]
    with app, Booth(browser, app.url) as booth:
        booth.speak("Hello.")
        booth.wait_until_played()
        assert booth.played().any()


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
