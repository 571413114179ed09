"""What the watermark survives: `voicebooth detect`'s confidence after each treatment."""

import argparse
import io
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
from scipy.signal import butter, sosfilt

from tests.support.marking import audio_of, speech, with_mark
from voicebooth.core.audio import Audio
from voicebooth.facts import example_voices
from voicebooth.studio.audio.decode import decode_recording
from voicebooth.studio.watermark.detector import detect


def _frame(audio):
    frame = av.AudioFrame.from_ndarray(audio.samples[None], "flt", "mono")
    frame.sample_rate = audio.rate_hz
    return frame


def _coded(audio, container, codec, bit_rate=0):
    file = io.BytesIO()
    with av.open(file, "w", container) as output:
        stream = output.add_stream(codec, audio.rate_hz, layout="mono", bit_rate=bit_rate)
        output.mux([*stream.encode(_frame(audio)), *stream.encode()])
    return audio_of(file.getvalue())


def _telephoned(audio):
    band = butter(4, (300, 3400), "bandpass", fs=8000, output="sos")
    narrow = sosfilt(band, audio.resampled(8000).samples).astype(np.float32)
    return _coded(Audio(narrow, 8000), "wav", "pcm_mulaw")


def _hurried(audio):
    graph = av.filter.Graph()
    source = graph.add_abuffer(sample_rate=audio.rate_hz, format="flt", layout="mono")
    graph.link_nodes(source, graph.add("atempo", "1.1"), graph.add("abuffersink")).configure()
    graph.push(_frame(audio))
    graph.push(None)
    blocks = []
    with suppress(av.EOFError):
        while True:
            blocks.append(graph.pull().to_ndarray()[0])
    return Audio(np.concatenate(blocks), audio.rate_hz)


def _noisy(audio, below_db):
    noise = np.random.default_rng(0).standard_normal(len(audio.samples), np.float32)
    return Audio(audio.samples + noise * audio.samples.std() / 10 ** (below_db / 20), audio.rate_hz)


def _in_a_room(audio):
    """Echoes as loud in all as the direct sound, which die away in half a second."""
    times_s = np.arange(audio.rate_hz // 2) / audio.rate_hz
    echoes = np.random.default_rng(0).standard_normal(len(times_s)) / 1000 ** (2 * times_s)
    echoed = np.convolve(audio.samples, echoes / np.linalg.norm(echoes))[: len(audio.samples)]
    return Audio(((audio.samples + echoed) / 2).astype(np.float32), audio.rate_hz)


_TREATMENTS = {
    "nothing": lambda audio: audio,
    "MP3 at 64 kbit/s": lambda audio: _coded(audio, "mp3", "libmp3lame", 64_000),
    "Opus at 24 kbit/s": lambda audio: _coded(audio, "ogg", "libopus", 24_000),
    "Opus at 8 kbit/s": lambda audio: _coded(audio, "ogg", "libopus", 8000),
    "a telephone's band and coding": _telephoned,
    "a cut of 2.5 s": lambda audio: Audio(audio.samples[24_000:84_000], audio.rate_hz),
    "20 dB less volume": lambda audio: Audio(audio.samples / 10, audio.rate_hz),
    "10% more speed, at the same pitch": _hurried,
    "10% more speed and pitch": lambda audio: Audio(audio.samples, round(1.1 * audio.rate_hz)),
    "white noise 20 dB down": lambda audio: _noisy(audio, 20),
    "white noise 10 dB down": lambda audio: _noisy(audio, 10),
    "a simulated room's echo": _in_a_room,
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.watermark", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="voices to add to the three examples")
    voices = [speech(voice=name) for name in example_voices()]
    voices += [decode_recording(path, longest_s=600) for path in parser.parse_args().files]
    marked = [*map(with_mark, voices)]
    print(f"| after | found, of {len(voices)} | marked | unmarked |\n|---|---|---|---|")
    for name, treat in _TREATMENTS.items():
        ours, plain = ([detect(treat(audio)) for audio in side] for side in (marked, voices))
        found = sum(each.marked for each in ours)
        print(f"| {name} | {found} | {_span(ours)} | {_span(plain)} |")


def _span(detections):
    low, high = (f"{pick(each.confidence for each in detections):.2f}" for pick in (min, max))
    return low if low == high else f"{low} to {high}"


if __name__ == "__main__":
    main()
