import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.studio.sounds import (
    SPEAKERS,
    example,
    joined,
    level_db,
    load,
    scaled,
    speech,
    stretch,
    with_noise,
)
from tests.support.uploads import UPLOADED_VOICE, upload_path
from voicebooth.core.audio import Audio
from voicebooth.core.errors import InvalidInput
from voicebooth.studio.voices.reference import fit_reference, prepare_reference


def prepare(recording, longest_s=30, **options):
    return prepare_reference(recording, longest_s=longest_s, **options)


def noted(reference):
    kinds = ("clipped", "noisy", "narrow-band")
    return [kind for kind in kinds for note in reference.notes if f"is {kind}" in note]


def ends_in_a_pause(audio):
    """Judged before the last 10 ms, which are faded whatever they hold."""
    end_s = audio.duration_s
    return level_db(stretch(audio, end_s - 0.05, end_s - 0.01)) < level_db(audio) - 20


def uploaded(name):
    return load(upload_path(name))


@pytest.mark.parametrize(
    ("name", "notes"),
    [
        ("voice-memo.m4a", []),
        ("browser-microphone.webm", []),
        ("misnamed.wav", []),
        ("right-channel-only.mp3", []),
        ("silence-either-side.flac", []),
        ("full-scale.ogg", ["clipped"]),
        ("telephone.wav", ["narrow-band"]),
    ],
)
def test_recordings_as_people_bring_them_are_accepted_with_the_right_notes(name, notes):
    reference = prepare(uploaded(name))
    assert (noted(reference), reference.cut) == (notes, False)
    assert 5 < reference.audio.duration_s < 7
    assert -27 < level_db(reference.audio) < -19
    assert abs(reference.audio.samples).max() < 0.9


@pytest.mark.parametrize(
    ("name", "cause"),
    [("too-short.wav", "too short"), ("silent.flac", "is silent"), ("not-audio.wav", "not audio")],
)
def test_each_unusable_recording_is_refused_with_its_own_cause(name, cause):
    with pytest.raises(InvalidInput, match=cause):
        prepare(uploaded(name))


def test_one_sided_stereo_is_decoded_at_its_full_level():
    original = example(UPLOADED_VOICE)[0]
    assert level_db(uploaded("right-channel-only.mp3")) == pytest.approx(level_db(original), abs=1)


def test_leading_silence_is_gone():
    reference = prepare(uploaded("silence-either-side.flac"), 15)
    assert 16 <= reference.start_s < 16.6
    assert level_db(stretch(reference.audio, 0, 0.5)) > -35


@pytest.mark.parametrize("longest_s", [15, 30])
def test_a_long_recording_is_cut_at_a_pause(longest_s):
    reference = prepare(uploaded("fifty-four-seconds.mp3"), longest_s)
    assert reference.cut
    assert longest_s / 2 < reference.audio.duration_s <= longest_s
    assert ends_in_a_pause(reference.audio)


@pytest.fixture(params=[*SPEAKERS, UPLOADED_VOICE])
def clean(request):
    if request.param not in SPEAKERS:
        return example(request.param)[0]
    return load(request.getfixturevalue("shared_data") / "speech" / f"{request.param}.flac")


def test_a_clean_speaker_gets_a_note_only_once_spoilt(clean):
    assert noted(prepare(clean)) == []
    assert noted(prepare(with_noise(clean, level_db(clean) - 12))) == ["noisy"]
    assert noted(prepare(scaled(clean, 3 / abs(clean.samples).max()))) == ["clipped"]
    assert noted(prepare(clean.resampled(8000).resampled(24000))) == ["narrow-band"]
    assert noted(prepare(clean.resampled(16000))) == []


@pytest.mark.parametrize("voice", ["piper-lj", "piper-john", "piper-cori"])
def test_the_example_voices_need_no_note(voice):
    assert prepare(example(voice)[0]).notes == ()


def test_quiet_and_offset_recordings_come_out_at_one_level():
    offset = Audio(speech().samples * 0.02 + np.float32(0.2), speech().rate_hz)
    assert level_db(prepare(offset).audio) == pytest.approx(
        level_db(prepare(speech()).audio), abs=0.5
    )


def test_room_noise_and_a_click_before_the_speech_are_trimmed_and_are_no_cut():
    recording = with_noise(joined(5, speech(), 5), -55)
    recording.samples[24000:24050] = 0.9
    reference = prepare(recording)
    assert not reference.cut
    assert reference.start_s == pytest.approx(5, abs=0.3)
    assert reference.audio.duration_s == pytest.approx(speech().duration_s, abs=0.5)


def test_a_lone_word_long_before_the_speech_is_passed_over():
    reference = prepare(joined(stretch(speech(), 0.2, 0.7), 20, speech()), 15)
    assert reference.cut
    assert reference.start_s == pytest.approx(20.5, abs=0.3)


def test_another_stretch_can_be_chosen():
    recording = joined(speech(), 2, example("piper-lj")[0], 2, speech())
    start_s = speech().duration_s + 1
    end_s = start_s + example("piper-lj")[0].duration_s + 2
    reference = prepare(recording, start_s=start_s, end_s=end_s)
    assert reference.cut
    assert start_s < reference.start_s < reference.start_s + reference.audio.duration_s < end_s
    source = stretch(recording, reference.start_s, reference.start_s + reference.audio.duration_s)
    assert np.corrcoef(source.samples, reference.audio.samples)[0, 1] > 0.999


def test_choosing_the_stretch_that_was_offered_gives_the_same_clip():
    recording = joined(1, speech(), 0.5, speech(), 0.5, speech())
    offered = prepare(recording, 15)
    end_s = offered.start_s + offered.audio.duration_s
    chosen = prepare(recording, 15, start_s=offered.start_s, end_s=end_s)
    assert chosen.audio.pcm16() == offered.audio.pcm16()


@pytest.mark.parametrize(
    ("start_s", "end_s", "cause"),
    [
        (0, 3, "stretch is silent"),
        (0, 5.5, "too short"),
        (6, 4, "start before the end"),
        (999, None, "start before the end"),
        (float("nan"), None, "start before the end"),
    ],
)
def test_a_useless_stretch_is_refused(start_s, end_s, cause):
    with pytest.raises(InvalidInput, match=cause):
        prepare(joined(5, speech()), start_s=start_s, end_s=end_s)


@pytest.mark.parametrize(
    ("recording", "cause"),
    [(joined(0), "too short"), (joined(5), "silent"), (with_noise(joined(5), -50), "silent")],
)
def test_nothing_or_only_hiss_is_refused(recording, cause):
    with pytest.raises(InvalidInput, match=cause):
        prepare(recording)


def test_a_prepared_clip_is_left_alone_if_it_fits_and_else_cut_at_a_pause():
    clip = prepare(joined(speech(), 0.4, speech(), 0.4, speech())).audio
    assert fit_reference(clip, 30) is clip
    shorter = fit_reference(clip, 15)
    assert 7 < shorter.duration_s <= 15
    assert ends_in_a_pause(shorter)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    parts=st.lists(st.tuples(st.floats(0, 3), st.floats(0, 6)), min_size=1, max_size=5),
    longest_s=st.floats(2, 30),
    rate_hz=st.sampled_from([11025, 22050, 24000]),
    start_s=st.none() | st.floats(0, 8),
)
def test_a_reference_is_always_within_the_limits_or_refused(parts, longest_s, rate_hz, start_s):
    clips = [part for gap_s, end_s in parts for part in (gap_s, stretch(speech(), 0, end_s))]
    recording = Audio(joined(*clips).samples, rate_hz)
    try:
        audio = prepare(recording, longest_s, start_s=start_s).audio
    except InvalidInput:
        assert start_s is not None or max(end_s for _, end_s in parts) < 2
    else:
        assert 1 <= audio.duration_s <= longest_s
        assert 0.05 < abs(audio.samples).max() < 0.9
