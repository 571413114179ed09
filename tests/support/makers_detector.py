"""Resemble AI's own detector, in torch, to judge our marks by."""

import sys
from functools import cache
from importlib.metadata import distribution
from unittest.mock import MagicMock

from scipy.signal import resample_poly

# Its package imports these, and they do not load beside our torch and setuptools. All that its
# detector takes from them is the resampling and the Fourier transform in `makers_confidence`.
_ABSENT = ("pkg_resources", "librosa", "torchaudio", "torchaudio.transforms")


def makers_confidence(audio):
    import torch

    decoder, facts, to_levels = _loaded()
    samples = torch.from_numpy(resample_poly(audio.samples, facts.sample_rate, audio.rate_hz))
    window = torch.hann_window(facts.window_size)
    spectra = torch.stft(samples, facts.n_fft, facts.hop_size, window=window, return_complex=True)
    with torch.inference_mode():
        return float(decoder(to_levels(facts, spectra)[0][None])[0].clip(0, 1))


@cache
def _loaded():
    before = {name: sys.modules.pop(name) for name in _ABSENT if name in sys.modules}
    sys.modules.update(dict.fromkeys(_ABSENT, MagicMock()))
    try:
        from perth.perth_net.perth_net_implicit import checkpoint_manager, model, utils
    finally:
        for name in _ABSENT:
            del sys.modules[name]
        sys.modules.update(before)
    folder = distribution("resemble-perth").locate_file("perth/perth_net/pretrained")
    saved = checkpoint_manager.CheckpointManager(folder, "implicit")
    decoder = model.decoder.Decoder(saved.hp.hidden_size, model.compute_subband_freq(saved.hp))
    weights = saved.load_latest()["model"]
    decoder.load_state_dict({name: weights[f"decoder.{name}"] for name in decoder.state_dict()})
    return decoder, saved.hp, utils.cx_to_magphase
