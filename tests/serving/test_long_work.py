"""A long take, a batch and `doctor`, each through the engines that the app has launched."""

import pytest
import soundfile

from tests.support.app import run_command
from tests.support.served_models import MODELS
from voicebooth.facts import get_preset

pytestmark = pytest.mark.engine

BOATS = ("ferry", "yacht", "barge", "tug")
LINES = [f"The {size} {kind} has left." for size in ("old", "new", "red") for kind in BOATS]


def beside_the_app(real_engines, *arguments):
    app = real_engines.app
    return run_command(app.data_dir, *arguments, **app.variables)


def test_a_take_of_eight_segments_finishes(real_engines, engine, model):
    before, app = len(engine.requests), real_engines.app
    voice = {"ref_audio": "piper-lj"} if get_preset(model).reference else {}

    app.speak(model, " [pause 0.2s] ".join(LINES[:8]), seed=1, **voice)

    take = app.http.get("/api/takes").json()[0]
    assert (take["model"], take["status"]) == (model, "finished")
    assert sorted(request["text"] for request in engine.requests[before:]) == sorted(LINES[:8])


def test_a_batch_of_twelve_lines_finishes(real_engines, engine, model, tmp_path):
    (tmp_path / "lines.txt").write_text("\n".join(LINES))
    before = len(engine.requests)
    voice = ["--voice", "piper-john"] if get_preset(model).reference else []

    flags = ["--model", model, *voice, "-o", tmp_path / "out"]
    done = beside_the_app(real_engines, "batch", tmp_path / "lines.txt", *flags)

    assert done.returncode == 0, done.stderr
    assert {request["text"] for request in engine.requests[before:]} == set(LINES)
    files = list((tmp_path / "out").glob("*.wav"))
    assert len(files) == len(LINES)
    assert all(soundfile.read(file)[0].std() > 0.01 for file in files)


def test_doctor_speaks_in_every_mode_and_with_the_places_full(real_engines, tmp_path):
    engines = [real_engines[model] for model in MODELS]
    flags = [f"--model={model}" for model in MODELS]

    done = beside_the_app(real_engines, "doctor", *flags, "-o", tmp_path)

    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("at once") >= len(MODELS)
    assert all(engine.is_ready() for engine in engines)
    assert {launch.nvcc for launch in real_engines.machine.launches} == {None}
