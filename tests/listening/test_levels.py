import numpy as np
import pyloudnorm
import pytest

from voicebooth.core.audio import Audio
from voicebooth.listening.levels import low_passed, match_loudness, matching_gains_db


def tone(hz, amplitude, rate_hz=24_000, seconds=1.0):
    times = np.arange(round(seconds * rate_hz)) / rate_hz
    return Audio((amplitude * np.sin(2 * np.pi * hz * times)).astype(np.float32), rate_hz)


def lufs(audio):
    return pyloudnorm.Meter(audio.rate_hz).integrated_loudness(audio.samples)


def test_clips_reach_minus_23_lufs_at_one_rate():
    matched = match_loudness([tone(200, 0.9, 16_000), tone(3000, 0.002, 44_100)])
    assert [clip.rate_hz for clip in matched] == [44_100] * 2
    assert [lufs(clip) for clip in matched] == pytest.approx([-23, -23], abs=0.01)


def test_one_peaky_clip_lowers_all_alike_and_nothing_is_compressed():
    peaky = tone(300, 0.01)
    peaky.samples[500] = 0.9
    matched = match_loudness([peaky, tone(300, 0.5)])
    assert -1.05 < 20 * np.log10(abs(matched[0].samples).max()) < -1
    assert lufs(matched[0]) == pytest.approx(lufs(matched[1]), abs=0.01)
    assert matched[0].samples == pytest.approx(peaky.samples * matched[0].samples[500] / 0.9)


def test_what_cannot_be_measured_is_not_boosted():
    gains = matching_gains_db(
        [Audio.silence(1, 24_000), tone(300, 0.1, seconds=0.2), tone(1000, 1)]
    )
    assert gains == pytest.approx([0, 0, -20], abs=0.1)


@pytest.mark.parametrize("rate_hz", [22_050, 48_000])
@pytest.mark.parametrize("cutoff_hz", [3500, 7000])
def test_an_anchor_is_flat_to_its_cutoff_and_gone_just_above(cutoff_hz, rate_hz):
    def gain_db(hz):
        middle = low_passed(tone(hz, 1, rate_hz), cutoff_hz).samples[2000:-2000]
        return 10 * np.log10(2 * np.mean(middle**2))

    assert [gain_db(300), gain_db(cutoff_hz)] == pytest.approx([0, 0], abs=0.1)
    assert gain_db(cutoff_hz * 8 / 7) < -50
