import io
import socket
import tracemalloc

import av
import numpy as np
import pytest
import soundfile

from tests.studio.sounds import RATE_HZ, joined, level_db, speech
from voicebooth.core.audio import Audio
from voicebooth.core.errors import InvalidInput, TooLarge
from voicebooth.studio.audio.decode import decode_recording
from voicebooth.studio.audio.encode import StreamEncoder


def saved(*channels, rate_hz=RATE_HZ, format="WAV", subtype="FLOAT"):
    soundfile.write(file := io.BytesIO(), np.stack(channels, 1), rate_hz, subtype, format=format)
    return file


def decode(file, longest_s=60, **options):
    return decode_recording(file, longest_s=longest_s, **options)


def encoded(audio, format):
    encoder = StreamEncoder(format, audio.rate_hz, {})
    return encoder.feed(audio) + encoder.finish()


def video(format, with_sound=True):
    file = io.BytesIO()
    with av.open(file, "w", format) as container:
        pictures = container.add_stream("mpeg4", 25, width=64, height=64)
        if with_sound:
            sound = container.add_stream("aac", RATE_HZ, layout="mono")
            frame = av.AudioFrame.from_ndarray(speech().samples[None], "flt", "mono")
            frame.sample_rate, frame.pts = RATE_HZ, 0
            container.mux([*sound.encode(frame), *sound.encode(None)])
        picture = av.VideoFrame.from_ndarray(np.zeros((64, 64, 3), np.uint8))
        container.mux([*pictures.encode(picture), *pictures.encode(None)])
    return file


@pytest.mark.parametrize(
    "gains",
    [(1,), (1, 1), (0, 1), (1, 0.001), (1, -1), (0, 0, 1, 0, 0, 0), (0, 0, 0, 0, 0, 0, 0, 1)],
    ids=str,
)
def test_speech_keeps_its_level_whichever_channels_hold_it(gains):
    samples = speech().samples
    mono = decode(saved(*(samples * gain for gain in gains)))
    np.testing.assert_allclose(abs(mono.samples), abs(samples), atol=1e-4)


def test_a_speaker_on_each_side_are_both_kept():
    length_s = speech().duration_s
    left, right = joined(speech(), length_s).samples, joined(length_s, speech()).samples
    mono = decode(saved(left, right * 0.3))
    np.testing.assert_allclose(mono.samples, (left + right * 0.3) / 2, atol=1e-4)


@pytest.mark.parametrize(
    ("format", "subtype"),
    [
        *(("WAV", subtype) for subtype in ("PCM_U8", "PCM_24", "DOUBLE", "ULAW", "IMA_ADPCM")),
        *(("RF64", "PCM_16"), ("AIFF", "PCM_16"), ("CAF", "ALAC_16"), ("OGG", "VORBIS")),
    ],
)
def test_common_formats_give_the_same_speech(format, subtype):
    samples = speech().resampled(44100).samples
    audio = decode(saved(samples, samples, rate_hz=44100, format=format, subtype=subtype))
    assert audio.rate_hz == RATE_HZ
    assert audio.duration_s == pytest.approx(speech().duration_s, abs=0.1)
    assert level_db(audio) == pytest.approx(level_db(speech()), abs=0.5)


@pytest.mark.parametrize("format", ["mp4", "mov", "matroska", "mpegts"])
def test_a_video_gives_its_sound(format):
    assert level_db(decode(video(format))) == pytest.approx(level_db(speech()), abs=0.5)


def test_a_video_without_sound_is_refused_as_such():
    with pytest.raises(InvalidInput, match="no sound track"):
        decode(video("mp4", with_sound=False))


def test_the_files_own_rate_and_samples_can_be_kept():
    original = Audio.from_pcm16(speech().pcm16(), 44100)
    audio = decode(io.BytesIO(original.wav()), rate_hz=None)
    assert (audio.rate_hz, audio.pcm16()) == (44100, original.pcm16())


def test_samples_that_are_not_numbers_become_silence():
    samples = speech().samples.copy()
    samples[5000:5003] = np.nan, np.inf, -np.inf
    audio = decode(saved(samples, samples), rate_hz=16000)
    assert level_db(audio) == pytest.approx(level_db(speech()), abs=0.5)


def test_a_float_file_on_the_integer_scale_is_scaled_and_not_clipped():
    audio = decode(saved(speech().samples * 32768))
    assert np.corrcoef(audio.samples, speech().samples)[0, 1] > 0.9999


def test_a_file_that_breaks_off_gives_what_it_has():
    data = encoded(speech(), "flac")
    assert 1 < decode(io.BytesIO(data[: len(data) // 2])).duration_s < speech().duration_s


def test_joined_files_of_different_rates_give_both():
    data = encoded(speech(), "mp3") + encoded(speech().resampled(16000), "mp3")
    assert decode(io.BytesIO(data)).duration_s == pytest.approx(2 * speech().duration_s, abs=0.5)


def test_a_small_file_of_great_length_is_refused_without_being_expanded():
    file = saved(np.zeros(8000 * 1200, np.int16), rate_hz=8000, format="FLAC", subtype="PCM_16")
    tracemalloc.start()
    try:
        with pytest.raises(TooLarge, match="longer than 10 s"):
            decode(file, longest_s=10)
        assert tracemalloc.get_traced_memory()[1] < 10e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not audio"),
        (b"Dear diary, " * 100, "not audio"),
        (Audio.silence(0, RATE_HZ).wav(), "empty|not audio"),
        (Audio.silence(9000, 1).wav(), "sample rate"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_recording_is_refused(data, cause):
    with pytest.raises(InvalidInput, match=cause):
        decode(io.BytesIO(data))


@pytest.mark.parametrize("format", ["wav", "flac", "mp3", "opus", "aac"])
def test_damage_anywhere_gives_audio_or_a_refusal(format):
    random, data = np.random.default_rng(0), encoded(speech(), format)[:20_000]
    outcomes = []
    for _ in range(30):
        damaged = np.frombuffer(data, np.uint8).copy()
        damaged[random.integers(0, random.choice([100, len(data)]), 6)] = random.integers(0, 256, 6)
        try:
            outcomes.append(abs(decode(io.BytesIO(damaged.tobytes())).samples).max(initial=0) <= 1)
        except (InvalidInput, TooLarge):
            continue
    assert outcomes
    assert all(outcomes)


@pytest.mark.parametrize(
    ("name", "playlist"),
    [
        ("a.ffconcat", "ffconcat version 1.0\nfile private.mp3\n"),
        ("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{path}\n#EXT-X-ENDLIST\n"),
        ("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{url}\n#EXT-X-ENDLIST\n"),
    ],
    ids=["concat", "path", "url"],
)
def test_a_playlist_opens_nothing_that_it_names(tmp_path, monkeypatch, name, playlist):
    monkeypatch.chdir(tmp_path)
    (private := tmp_path / "private.mp3").write_bytes(encoded(speech(), "mp3"))
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/private.mp3"
        (tmp_path / name).write_text(playlist.format(path=private, url=url))
        with pytest.raises(InvalidInput, match="not audio"):
            decode(tmp_path / name)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
