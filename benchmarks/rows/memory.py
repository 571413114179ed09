"""How much memory a 100,000-character text takes on its way to a file."""

import subprocess
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import psutil
import soundfile

from benchmarks.figures import Figure
from benchmarks.processes import Pace
from benchmarks.rig import SENTENCE
from tests.support.app import COMMAND, environment, events_of
from tests.support.model_facts import CHARACTERS_PER_SECOND
from tests.support.texts import story
from voicebooth.core.limits import MEGABYTE

_MODEL = "gepard"


def memory(rig):
    """The engine runs flat out, which is the harder case."""
    engine, folder = rig.engines[_MODEL].restart(Pace(0, 0)), rig.new_folder()
    with rig.new_app() as app:
        ways = {
            "the page's stream and export": lambda text: _by_the_page(app, folder, text),
            "`voicebooth say`": lambda text: _by_the_command(engine, folder, text),
        }
        for way, measure in ways.items():
            short, long = (measure(text) for text in (SENTENCE, story(100_000)))
            assert soundfile.info(folder / "take.wav").duration > 95_000 / CHARACTERS_PER_SECOND
            what = f"peak memory for 100,000 characters through {way}, over one sentence's"
            yield Figure(what, long - short, "MB", "under", 100, f"{long:.0f} MB, {short:.0f} MB")
    engine.restart()


def _by_the_page(app, folder, text):
    def make_and_export():
        with app.http.stream("POST", "/api/takes", json={"model": _MODEL, "text": text}) as reply:
            (take,) = (event["take"] for event in events_of(reply) if event["type"] == "end")
        link = app.http.post(f"/api/takes/{take['id']}/export", json={"format": "wav"}).json()
        with app.http.stream("GET", link["url"]) as reply, (folder / "take.wav").open("wb") as file:
            file.writelines(reply.iter_bytes())

    return peak_mb(app.process.pid, make_and_export)


def _by_the_command(engine, folder, text):
    (folder / "text.txt").write_text(text, encoding="utf-8")
    (folder / "take.wav").unlink()
    flags = "--file=text.txt", "--output=take.wav", f"--model={_MODEL}"
    command = subprocess.Popen(
        [*COMMAND, "say", *flags, f"--engine={_MODEL}={engine.url}"],
        cwd=folder,
        env=environment(folder / "data"),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    return peak_mb(command.pid, command.wait)


def peak_mb(pid, work):
    process, peak = psutil.Process(pid), 0
    with ThreadPoolExecutor(1) as thread:
        working = thread.submit(work)
        while wait([working], timeout=0.01).not_done:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
        working.result()
    return peak / MEGABYTE
