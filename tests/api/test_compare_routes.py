import base64

import pyloudnorm
import pytest

from tests.support.app import events_of
from voicebooth.core.audio import Audio

TEXT = "The ferry leaves at a quarter past six."


def take(app, model, text=TEXT):
    return app.speak(model, text)[-1]["take"]["id"]


def clips(app, *takes):
    return app.http.post("/api/compare/clips", json={"takes": takes}).raise_for_status().json()


def audio_of(clip):
    return Audio.from_pcm16(base64.b64decode(clip["pcm"]), clip["rate_hz"])


def test_clips_come_at_one_loudness_and_one_rate(app):
    both = clips(app, take(app, "gepard"), take(app, "voxtral-tts"))
    assert [clip["take"]["rate_hz"] for clip in both] == [22050, 24000]
    for clip in both:
        audio = audio_of(clip)
        assert audio.rate_hz == 24000
        assert audio.duration_s == pytest.approx(clip["take"]["duration_s"], abs=0.001)
        loudness = pyloudnorm.Meter(24000).integrated_loudness(audio.samples)
        assert loudness == pytest.approx(-23, abs=0.1)
        assert abs(clip["made_at_lufs"] - loudness) > 1
        assert clip["cautions"] == []


def test_a_long_take_is_compared_by_its_opening_and_says_so(app):
    [clip] = clips(app, take(app, "gepard", f"{TEXT} [pause 59s] {TEXT}"))
    assert audio_of(clip).duration_s == 60
    assert clip["cautions"][0].endswith("The first 60 s are compared.")


def test_what_the_checks_found_comes_with_the_clip(app):
    silent, broken = clips(
        app, *(take(app, "gepard", f"{TEXT} {w}") for w in ("SILENT", "FAILMID"))
    )
    assert "It is silent." in silent["cautions"]
    assert "This take is incomplete." in broken["cautions"]


def test_a_take_that_is_gone_or_unfinished_does_not_lose_the_others(app):
    good = take(app, "gepard")
    order = {"model": "gepard", "text": f"{TEXT} STALLMID"}
    with app.http.stream("POST", "/api/takes", json=order) as response:
        events = events_of(response)
        making = next(events)["id"]
        gone, running, kept = clips(app, "no-such-take", making, good)
        app.http.post(f"/api/takes/{making}/stop")
    assert list(gone) == ["error"]
    assert "still being made" in running["error"]
    assert kept["take"]["id"] == good


@pytest.mark.parametrize("count", [0, 7])
def test_too_few_or_too_many_takes_are_refused(app, count):
    response = app.http.post("/api/compare/clips", json={"takes": ["a"] * count})
    assert response.status_code == 400
    assert response.json()["error"]["message"] == f"Give from 1 to 6 takes, not {count}."
