"""Clips, plans and listeners for the tests of listening tests. The clips are tones."""

import io
import zipfile

import numpy as np
import soundfile

from tests.support.waiting import wait_until

KEY = "the-owners-key"

# Each source has a pitch, by which a simulated listener knows it, and differs in all else too.
SOURCES = {
    "Walrus": {"hz": 440, "rate_hz": 16_000, "amplitude": 0.02, "seconds": 0.45, "format": "WAV"},
    "Quokka": {"hz": 880, "rate_hz": 24_000, "amplitude": 0.9, "seconds": 0.5, "format": "FLAC"},
    "recorded": {"hz": 1320, "rate_hz": 22_050, "amplitude": 0.2, "seconds": 0.47, "format": "WAV"},
}


def clip(hz, rate_hz, amplitude, seconds, format):
    """A tone, with faint partials at 5 and 9 kHz that the anchors lose."""
    times = np.arange(round(seconds * rate_hz)) / rate_hz
    partials = [(hz, 1), (5000, 0.03), (9000, 0.03)]
    wave = sum(a * np.sin(2 * np.pi * f * times) for f, a in partials if f < rate_hz / 2)
    buffer = io.BytesIO()
    soundfile.write(buffer, amplitude * wave, rate_hz, format=format)
    return buffer.getvalue()


CLIPPED = clip(440, 16_000, 1.1, 0.5, "WAV")


def zip_of(source, items, **replaced):
    buffer = io.BytesIO()
    ending = SOURCES[source]["format"].lower()
    with zipfile.ZipFile(buffer, "w") as archive:
        for item in (f"s{n}" for n in range(1, items + 1)):
            if data := replaced.get(item, clip(**SOURCES[source])):
                archive.writestr(f"{source}/{item}.{ending}", data)
    return buffer.getvalue()


SEED_TTS_LIST = "s1|A prompt.|p.wav|One.|t.wav\ns2|A prompt.|p.wav|Two.|t.wav\n"


def seed_tts_zip():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("meta.lst", SEED_TTS_LIST)
        archive.writestr("p.wav", clip(**SOURCES["Walrus"]))
        archive.writestr("t.wav", clip(**SOURCES["recorded"]))
    return buffer.getvalue()


def recognise(wav):
    """Which source or anchor this is, or "noise", from its sound alone."""
    samples, rate_hz = soundfile.read(io.BytesIO(wav))
    power = abs(np.fft.rfft(samples * np.hanning(len(samples)))) ** 2
    hz = np.fft.rfftfreq(len(samples), 1 / rate_hz)

    def share(near_hz):
        return power[abs(hz - near_hz) < 20].sum() / power.sum()

    name = next((name for name, facts in SOURCES.items() if share(facts["hz"]) > 0.9), "noise")
    if name != "recorded":
        return name
    return "reference" if share(9000) > 1e-5 else "anchor70" if share(5000) > 1e-5 else "anchor35"


OPINIONS = {"reference": 1, "Quokka": 0.8, "anchor70": 0.5, "Walrus": 0.2, "anchor35": 0.1}


def scores_for(method, heard):
    """What an attentive listener who prefers Quokka answers."""
    liking = [OPINIONS.get(name, 0) for name in heard]
    if method == "cmos":
        return [(3 if "noise" in heard else 2) * (1 if liking[1] > liking[0] else -1)]
    return [round(100 * x) if method == "mushra" else round(1 + 4 * x) for x in liking]


def expected_rows(method, listener, item, heard):
    scores = [str(score) for score in scores_for(method, heard)]
    if method == "cmos":
        return [(listener, item, *heard, *scores)]
    return [(listener, item, name, score) for name, score in zip(heard, scores, strict=True)]


ITEMS = {"One.": "s1", "Two.": "s2"}


def open_test(owner, method):
    """Make and freeze a test of two zips through `owner`, an httpx client. Returns its review."""

    def upload(source):
        return owner.post("api/listening/uploads", content=zip_of(source, 2)).json()["folder"]

    plan = {
        "title": "Marsupials",
        "method": method,
        "sentences": {item: text for text, item in ITEMS.items()},
        "systems": [{"name": name, "folder": upload(name)} for name in ("Walrus", "Quokka")],
        "reference": {"folder": upload("recorded")} if method == "mushra" else None,
    }
    path = f"api/listening/tests/{owner.post('api/listening/tests', json=plan).json()['id']}"
    wait_until(lambda: not owner.get(path).json()["making"], timeout_s=180)
    owner.post(f"{path}/open").raise_for_status()
    return owner.get(path).json()
