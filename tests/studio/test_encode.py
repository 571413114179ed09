import errno
import io
import subprocess
import sys
import tracemalloc
from itertools import repeat

import av
import numpy as np
import pytest
import soundfile

from tests.studio.sounds import level_db, speech
from voicebooth.core.audio import Audio
from voicebooth.core.errors import InvalidInput, StorageFull
from voicebooth.studio.audio.decode import decode_recording
from voicebooth.studio.audio.encode import (
    FORMATS,
    StreamEncoder,
    synthetic_speech_tags,
    write_audio,
)

TAGS = synthetic_speech_tags("Modèle 语音", "CC BY-NC 4.0")
CONTAINERS = [name for name in FORMATS if name != "pcm"]


def chunks(audio, duration_s=0.08):
    size = round(duration_s * audio.rate_hz)
    return [
        Audio(audio.samples[at : at + size], audio.rate_hz)
        for at in range(0, len(audio.samples), size)
    ]


def streamed(audio, format):
    encoder = StreamEncoder(format, audio.rate_hz, TAGS)
    return [*map(encoder.feed, chunks(audio)), encoder.finish()]


def heard(data):
    return decode_recording(io.BytesIO(data), longest_s=60)


@pytest.mark.parametrize("rate_hz", [22050, 24000])
@pytest.mark.parametrize("format", CONTAINERS)
def test_a_stream_decodes_to_the_speech_and_its_start_plays_alone(format, rate_hz):
    parts = streamed(speech().resampled(rate_hz), format)
    whole = heard(b"".join(parts))
    assert whole.duration_s == pytest.approx(speech().duration_s, abs=0.15)
    assert level_db(whole) == pytest.approx(level_db(speech()), abs=1)
    assert heard(b"".join(parts[:10])).duration_s > 0.8 - 0.25


@pytest.mark.parametrize("format", ["wav", "mp3", "opus"])
def test_a_second_decoder_accepts_the_stream(format):
    samples, rate_hz = soundfile.read(io.BytesIO(b"".join(streamed(speech(), format))))
    assert len(samples) / rate_hz == pytest.approx(speech().duration_s, abs=0.15)


def test_pcm_is_resampled_to_24_khz_without_seams():
    source = speech().resampled(22050)
    audio = Audio.from_pcm16(b"".join(streamed(source, "pcm")), 24000)
    np.testing.assert_allclose(audio.samples, source.resampled(24000).samples, atol=1e-4)


def test_pcm_at_24_khz_is_untouched_and_needs_no_ffmpeg():
    assert streamed(speech(), "pcm") == [*(chunk.pcm16() for chunk in chunks(speech())), b""]
    code = (
        "import sys; from voicebooth.studio.audio.encode import StreamEncoder;"
        "StreamEncoder('pcm', 24000, {}).finish(); sys.exit('av' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("format", FORMATS)
def test_a_stream_with_no_audio_can_be_finished(format):
    encoder = StreamEncoder(format, 22050, TAGS)
    assert len(encoder.feed(Audio.silence(0, 22050)) + encoder.finish()) < 1000


@pytest.mark.parametrize("format", ["wav", "flac", "mp3", "opus"])
def test_a_file_states_its_length_and_says_that_it_is_synthetic(tmp_path, format):
    path = tmp_path / f"take.{format}"
    write_audio(path, chunks(speech().resampled(22050)), format, 22050, TAGS)
    assert soundfile.info(path).duration == pytest.approx(speech().duration_s, abs=0.01)
    with av.open(path) as file:
        tags = file.metadata | file.streams.audio[0].metadata
    assert TAGS.items() <= {name.lower(): value for name, value in tags.items()}.items()
    with soundfile.SoundFile(path) as file:
        assert "(synthetic speech)" in file.artist
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("format", ["wav", "flac"])
def test_a_lossless_file_holds_the_very_samples(tmp_path, format):
    write_audio(tmp_path / "take", chunks(speech()), format, 24000, TAGS)
    assert soundfile.read(tmp_path / "take", dtype="int16")[0].tobytes() == speech().pcm16()


@pytest.mark.parametrize("format", FORMATS)
def test_a_failure_halfway_leaves_the_earlier_file_and_no_other(tmp_path, format):
    def failing():
        yield speech()
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "take").write_bytes(b"earlier")
    with pytest.raises(StorageFull):
        write_audio(path, failing(), format, 24000, TAGS)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"earlier"]


def test_a_long_file_is_written_without_being_held(tmp_path):
    chunk = speech()
    tracemalloc.start()
    try:
        write_audio(tmp_path / "take", repeat(chunk, 100), "wav", 24000, TAGS)
        assert tracemalloc.get_traced_memory()[1] < (tmp_path / "take").stat().st_size / 4
    finally:
        tracemalloc.stop()


def test_an_unknown_format_is_refused_naming_the_known_ones():
    with pytest.raises(InvalidInput, match="mp3, opus"):
        StreamEncoder("wma", 24000, {})
