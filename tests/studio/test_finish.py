import numpy as np
import pyloudnorm
import pytest
import soundfile

from tests.support.app import run_command
from voicebooth.core.audio import Audio
from voicebooth.core.errors import InvalidInput
from voicebooth.facts import example_clip_path, example_voices
from voicebooth.studio.audio.finish import Finish

SPEECH = Audio(*soundfile.read(example_clip_path(example_voices()["piper-lj"]), dtype="float32"))


def finished(finish, samples):
    pieces = np.array_split(samples, 1 + len(samples) // 30_000)
    blocks, notes = finish.applied(
        lambda: (Audio(p, SPEECH.rate_hz) for p in pieces), SPEECH.rate_hz
    )
    return Audio.joined([*blocks]), notes


def lufs(samples, rate_hz):
    return pyloudnorm.Meter(rate_hz).integrated_loudness(samples.astype(float))


def test_a_long_take_is_metered_as_a_whole_and_resampled_without_seams():
    long = np.concatenate([SPEECH.samples * gain for gain in (1, 0.5, 0.01, 0, 1, 0.2) * 2])
    assert len(long) > 60 * SPEECH.rate_hz
    audio, notes = finished(Finish(-27, 16_000), long)
    assert (audio.rate_hz, notes) == (16_000, [])
    assert lufs(audio.samples, 16_000) == pytest.approx(-27, abs=0.1)
    at_once = Audio(long, SPEECH.rate_hz).resampled(16_000).samples
    assert np.allclose(audio.samples / audio.samples.max(), at_once / at_once.max(), atol=1e-4)


def test_a_loudness_that_would_clip_is_not_reached_and_says_so():
    audio, [note] = finished(Finish(-5), SPEECH.samples)
    assert abs(audio.samples).max() == pytest.approx(10 ** (-1 / 20), abs=1e-4)
    assert f"at {lufs(audio.samples, audio.rate_hz):.1f} LUFS" in note
    assert "silent" in finished(Finish(-23), SPEECH.samples * 0)[1][0]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ((23, None), "from -60 to -5"),
        ((None, 16), "such as 16000"),
        ((None, 44_100), "opus cannot"),
    ],
)
def test_what_cannot_be_written_is_refused(given, cause):
    with pytest.raises(InvalidInput, match=cause):
        Finish(*given).check_format("opus")


def test_say_and_export_take_a_loudness_and_a_rate(tmp_path, engines):
    def run(*arguments):
        return run_command(tmp_path / "data", *arguments, cwd=tmp_path).stdout

    engine = f"--engine=gepard={engines['gepard'].url}"
    run(
        "say",
        "Hello there.",
        "--model=gepard",
        engine,
        "-o",
        "a.wav",
        "--loudness=-31",
        "--rate=8000",
    )
    take = run("takes", "list").splitlines()[1].split()[0]
    run("takes", "export", take, "-o", "b.flac", "--loudness=-19", "--rate=48000")
    for name, loudness, rate_hz in (("a.wav", -31, 8000), ("b.flac", -19, 48_000)):
        samples, found_hz = soundfile.read(tmp_path / name)
        assert (found_hz, lufs(samples, found_hz)) == (rate_hz, pytest.approx(loudness, abs=0.1))
