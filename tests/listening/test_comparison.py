import numpy as np
import pytest

from voicebooth.core.audio import Audio
from voicebooth.listening.comparison import BANDS, height_of, matched_clips, spectrogram


def tone(hz, rate_hz, duration_s=1.0, level=0.05):
    times = np.arange(round(duration_s * rate_hz)) / rate_hz
    return Audio((level * np.sin(2 * np.pi * hz * times)).astype(np.float32), rate_hz)


@pytest.mark.parametrize("rate_hz", [22050, 24000])
@pytest.mark.parametrize("hz", [200, 1000, 8000])
def test_a_tone_is_drawn_at_the_height_marked_for_it(hz, rate_hz):
    brightest = spectrogram(tone(hz, rate_hz)).mean(axis=1).argmax()
    assert brightest == pytest.approx(BANDS * (1 - height_of(hz, rate_hz)), abs=1.5)


def test_a_sound_is_drawn_at_its_time():
    samples = np.concatenate([np.zeros(72000, np.float32), tone(500, 24000).samples])
    lit = spectrogram(Audio(samples, 24000)).max(axis=0) > 0
    assert lit.argmax() / len(lit) == pytest.approx(0.75, abs=0.01)
    assert lit[lit.argmax() :].all()


def test_clips_made_at_other_levels_and_rates_look_alike_once_matched():
    quiet, loud = matched_clips([tone(1000, 22050, level=0.01), tone(1000, 24000, level=0.5)])
    assert loud.made_at_lufs - quiet.made_at_lufs == pytest.approx(34, abs=0.1)
    assert np.abs(quiet.spectrogram.astype(int) - loud.spectrogram).mean() < 1


@pytest.mark.parametrize("duration_s", [0.001, 2])
def test_silence_is_dark_and_has_no_loudness(duration_s):
    [silent] = matched_clips([Audio.silence(duration_s, 24000)])
    assert silent.made_at_lufs is None
    assert silent.spectrogram.max() == 0
