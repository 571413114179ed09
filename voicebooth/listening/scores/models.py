"""The models that score likeness and quality. They are loaded only in a worker process."""

import sys
from importlib.metadata import distribution
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voicebooth.core.audio import Audio
from voicebooth.core.errors import InvalidInput
from voicebooth.studio.checks.whisper_worker import do_without_torchaudio, folder_of

RATE_HZ = 16_000

Vector = NDArray[np.float32]

# Resemblyzer's network hears 40 mel bands, 1.6 s at a time.
_WINDOW, _HOP, _BANDS, _WIDTH, _LAYERS = 400, 160, 40, 256, 3
_FRAMES, _FRAME_STEP = 160, 77


class Resemblyzer:
    """Its makers' weights, run without their package, which needs libraries that no longer load."""

    def __init__(self) -> None:
        import torch
        from transformers.audio_utils import mel_filter_bank

        path = distribution("resemblyzer").locate_file("resemblyzer/pretrained.pt")
        weights = torch.load(str(path), map_location="cpu", weights_only=True)["model_state"]
        self._net = torch.nn.ModuleDict(
            {
                "lstm": torch.nn.LSTM(_BANDS, _WIDTH, _LAYERS, batch_first=True),
                "linear": torch.nn.Linear(_WIDTH, _WIDTH),
            }
        )
        self._net.load_state_dict({name: weights[name] for name in self._net.state_dict()})
        bands = mel_filter_bank(
            _WINDOW // 2 + 1, _BANDS, 0, RATE_HZ / 2, RATE_HZ, "slaney", "slaney"
        )
        self._bands = torch.from_numpy(bands).float()

    def __call__(self, speech: Audio) -> Vector:
        import torch

        samples = torch.from_numpy(_at_least(speech, _FRAMES * _HOP))
        spectra = torch.stft(
            samples, _WINDOW, _HOP, window=torch.hann_window(_WINDOW), return_complex=True
        )
        mels = spectra.abs().square().T @ self._bands
        last = len(mels) - _FRAMES
        starts = np.linspace(0, last, 1 + round(last / _FRAME_STEP)).astype(int)
        with torch.inference_mode():
            _, (states, _) = self._net["lstm"](torch.stack([mels[s : s + _FRAMES] for s in starts]))
            parts = torch.nn.functional.normalize(self._net["linear"](states[-1]).relu())
        return np.asarray(parts.mean(dim=0), np.float32)


class HubSpeakerModel:
    """Any model with an x-vector head, such as microsoft/wavlm-base-plus-sv."""

    def __init__(self, name: str) -> None:
        from transformers import AutoFeatureExtractor, AutoModelForAudioXVector

        def load(source: str) -> Any:
            self._features = AutoFeatureExtractor.from_pretrained(source)
            return AutoModelForAudioXVector.from_pretrained(source, output_loading_info=True)

        # Scores are kept under the cached revision. Asked by name, the hub may give a newer one.
        try:
            self._model, loaded = load(str(folder_of(name) or name))
        except OSError:
            self._model, loaded = load(name)
        # The library would fill the head with random numbers, and the scores would look real.
        if any(key.startswith(("tdnn", "feature_extractor")) for key in loaded["missing_keys"]):
            raise InvalidInput(
                f"{name} was not trained to tell speakers apart. Choose a model for speaker "
                "verification, such as microsoft/wavlm-base-plus-sv."
            )

    def __call__(self, speech: Audio) -> Vector:
        import torch

        samples = _at_least(speech, RATE_HZ)
        inputs = self._features(samples, sampling_rate=RATE_HZ, return_tensors="pt")
        with torch.inference_mode():
            return np.asarray(self._model(**inputs).embeddings[0], np.float32)


class DistillMos:
    """Predicts listeners' mean opinion of a recording's quality, from 1 to 5."""

    def __init__(self) -> None:
        # It imports torchaudio only to read files, and that loads beside only one build of torch.
        sys.modules["torchaudio"] = ModuleType("torchaudio")
        try:
            from distillmos import ConvTransformerSQAModel
        finally:
            do_without_torchaudio()
        self._model: Any = ConvTransformerSQAModel().eval()

    def __call__(self, audio: Audio) -> float:
        import torch

        with torch.inference_mode():
            return float(self._model(torch.from_numpy(audio.samples)[None]))


def _at_least(audio: Audio, samples: int) -> NDArray[np.float32]:
    return np.pad(audio.samples, (0, max(0, samples - len(audio.samples))))
