"""From an order's settings to the request for each segment, with names and ids looked up."""

import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import astuple, replace
from typing import Any

from voicebooth.core.errors import Forbidden, InvalidInput, TooLarge
from voicebooth.core.people import Person
from voicebooth.core.settings import Settings
from voicebooth.core.text import spoken_length, without_markup
from voicebooth.facts import language_name
from voicebooth.models import models_that
from voicebooth.models.request import SpeechRequest
from voicebooth.reading.pronunciations import Pronunciation, Pronunciations
from voicebooth.reading.spelling import SPELT_LANGUAGES
from voicebooth.reading.stage import Reading
from voicebooth.studio.catalogue import voices_of
from voicebooth.studio.script.reading import Script, Segment, read_script
from voicebooth.studio.script.tags import Emotion
from voicebooth.studio.takes.take import Speaker
from voicebooth.studio.voices.clip_store import Clip, ClipStore

_MOST_SWITCHES = 100
_VOICES_NAMED_IN_ERRORS = 24

Switch = tuple[str | None, str | None]


def voice_has_gone(name: str, field: str = "voice") -> InvalidInput:
    return InvalidInput(
        f"The voice “{name}” that this take was made with is not in your library any more. Choose "
        "a voice, and speak the text again.",
        param=field,
    )


class Cast:
    """Who speaks, and how, for every `[voice]` and `[emotion]` in one text."""

    def __init__(
        self,
        kind: type[SpeechRequest],
        settings: Mapping[str, Any],
        person: Person,
        clips: ClipStore,
        app_settings: Settings,
        pronunciations: Iterable[Pronunciation],
        held: Mapping[str, Speaker] | None,
    ) -> None:
        """`held` are an earlier take's speakers, whose names may since have gone to others."""
        self._held = held or {}
        self.sends_as_typed = False
        self._kind = kind
        self._preset = kind.preset()
        self._person = person
        self._clips = clips
        self._app_settings = app_settings
        self._listed = Pronunciations(pronunciations)
        self._probes: dict[Switch, SpeechRequest] = {}
        self._last_read: tuple[Segment, Reading] | None = None
        self._tags: set[str | None] = set()
        self._used: dict[str, Clip] = {}
        self._fields: dict[str | None, dict[str, Any]] = {}
        for name in settings.keys() & {"text", "seed"}:
            raise InvalidInput(f"`{name}` is not a setting. Give it on its own.", param=name)
        # As stored with the take: a clip is its id, whatever name it was asked for by.
        self.settings = self._looked_up(settings)

    @property
    def clip_ids(self) -> list[str]:
        return list(self._used)

    @property
    def speakers(self) -> dict[str, Speaker]:
        """Those of the text that was read, as a take holds them."""
        found = {tag or "": self._speaker(tag) for tag in self._tags}
        return {tag: speaker for tag, speaker in sorted(found.items()) if speaker}

    @property
    def probes(self) -> list[SpeechRequest]:
        """A request in each voice and emotion of the text that was read."""
        return [probe for (voice, _), probe in self._probes.items() if voice in self._tags]

    def languages_of(self, segment: Segment, seed: int | None) -> tuple[str, ...]:
        """Those that the segment's voice speaks. Refuses a segment whose voice has gone."""
        return self._probe((segment.voice, segment.emotion), seed).languages

    def read(self, text: str, seed: int | None) -> Script:
        """Check the text, and the settings under each of its switches, before anything is sent."""
        languages, pace = self._preset.languages, 1.0
        # A dialogue may name all its voices, and so need none in the settings.
        with suppress(InvalidInput):
            plain = self._probe((None, None), seed)
            languages, pace = plain.languages, plain.pace
            self.sends_as_typed = plain.reading == "off"
        script = read_script(text, self._preset, languages=languages, pace=pace, reader=self)
        if len(script.switches) > _MOST_SWITCHES:
            raise TooLarge(
                f"One text can use {_MOST_SWITCHES} different voices and emotions.", param="text"
            )
        self._tags = {voice for voice, _ in script.switches}
        probes = [self._probe(switch, seed) for switch in script.switches]
        asked = {probe.language for probe in probes if probe.reading == "spell" and probe.language}
        script.warnings.extend(
            f"Voicebooth cannot spell numbers out in {language_name(language)}, so they are sent "
            "as typed."
            for language in sorted(asked - {*SPELT_LANGUAGES, "zhen"})
        )
        strengths = (Emotion.of(emotion).strength for _, emotion in script.switches if emotion)
        if not self._kind.has_emotion_strength and any(each is not None for each in strengths):
            script.warnings.append(
                f"{self._preset.title} has no strength for an emotion, so the number is left out. "
                'Say it in words, as in [emotion "slightly angry"].'
            )
        return script

    def request(self, segment: Segment, seed: int | None) -> SpeechRequest:
        request = self._parsed((segment.voice, segment.emotion), segment.text, seed)
        return request.sending(self._reading(segment, request))

    def has_voice(self, name: str) -> bool:
        with suppress(InvalidInput, Forbidden):
            return bool(self._in_voice(name))
        return False

    def detects_language(self, segment: Segment) -> bool:
        return self._probes[segment.voice, segment.emotion].detects_language

    def sent_length(self, segment: Segment) -> int:
        return spoken_length(self._trial_reading(segment).text)

    def pronunciations_in(self, segment: Segment) -> tuple[Pronunciation, ...]:
        """The entries that its reading would use."""
        if not self._listed.apply(unicodedata.normalize("NFC", without_markup(segment.text)))[1]:
            return ()
        return self._trial_reading(segment).pronunciations

    def pronounced(self, text: str) -> str:
        return self._listed.apply(text)[0]

    def _trial_reading(self, segment: Segment) -> Reading:
        probe = self._probes[segment.voice, segment.emotion]
        return self._reading(segment, probe.model_copy(update={"text": segment.text}))

    def _speaker(self, tag: str | None) -> Speaker | None:
        if clip := self._used.get(self._in_voice(tag).get("ref_audio", "")):
            return Speaker(clip.id, clip.name or clip.label)
        probe = next(probe for (voice, _), probe in self._probes.items() if voice == tag)
        if not (own := getattr(probe, "voice", None)):
            return None
        listed = voices_of(self._kind, self._app_settings)
        return Speaker(own, next((each.label for each in listed if each.value == own), own))

    def _reading(self, segment: Segment, request: SpeechRequest) -> Reading:
        """The first segment is asked for just after it is cut, and is not read twice."""
        key = replace(segment, pause_before_ms=0, pause_after_ms=0)
        if not self._last_read or self._last_read[0] != key:
            self._last_read = key, request.read(segment.language, self._listed)
        return self._last_read[1]

    def _probe(self, switch: Switch, seed: int | None) -> SpeechRequest:
        if switch not in self._probes:
            self._probes[switch] = self._parsed(switch, "a", seed)
        return self._probes[switch]

    def _parsed(self, switch: Switch, text: str, seed: int | None) -> SpeechRequest:
        voice, emotion = switch
        if voice not in self._fields:
            self._fields[voice] = self._with_audio(self._in_voice(voice))
        own = {"text": text, "seed": seed}
        fields = self._in_emotion(self._fields[voice] | own, emotion)
        return self._kind.parse(fields | own, self._app_settings)

    def _in_voice(self, voice: str | None) -> dict[str, Any]:
        if not voice:
            return self.settings
        voice = self._held[voice].voice if voice in self._held else voice
        return self._looked_up(self._kind.without_voice(self.settings) | {"voice": voice})

    def _in_emotion(self, fields: dict[str, Any], emotion: str | None) -> dict[str, Any]:
        if emotion and not self._kind.switches_emotion():
            raise InvalidInput(
                f"{self._preset.title} cannot switch emotion, so remove [emotion {emotion}] "
                f"or use {models_that(lambda kind: kind.switches_emotion())}.",
                param="text",
            )
        return self._kind.directed(fields, *astuple(Emotion.of(emotion))) if emotion else fields

    def _looked_up(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        fields = {name: value for name, value in settings.items() if value not in (None, "")}
        if "voice" in fields and not self._is_own(str(fields["voice"])):
            voice = self._saved_voice(str(fields.pop("voice")))
            if fields.setdefault("ref_audio", voice.id) != voice.id:
                raise InvalidInput(
                    "Give a `voice` or a clip (`ref_audio`), not both.", param="voice"
                )
        elif "voice" in fields and not self._person.is_owner:
            self._require_listed(str(fields["voice"]))
        for name in fields.keys() & self._kind.clip_fields:
            if self._kind.accepts(name):
                fields[name] = self._clip(name, fields[name]).id
        if "ref_audio" in fields and self._kind.accepts("ref_text") and "ref_text" not in fields:
            clip = self._used[fields["ref_audio"]]
            if clip.transcript or self._kind.needs_transcript:
                fields["ref_text"] = self._transcript(clip)
        return fields

    def _is_own(self, voice: str) -> bool:
        """An outside server's is any name, since a recording must not leave by a coincidence."""
        if not self._preset.outside:
            return bool(self._kind.preset_voice(voice))
        for speaker in self._held.values():
            if speaker.voice == voice:
                # A saved voice is held by its clip's id, and the server's own by its name.
                return speaker.name == voice
        clip = self._clips.find(self._person, voice)
        return not (clip and clip.id == voice)

    def _require_listed(self, voice: str) -> None:
        """Any other would be downloaded, and no visitor may make the app fetch or keep that."""
        listed = [known.name for known in self._preset.voices]
        if listed and self._kind.preset_voice(voice) not in listed:
            raise Forbidden(
                f"Only the owner can fetch another voice. Choose from {', '.join(listed)}.",
                param="voice",
            )

    def _with_audio(self, fields: dict[str, Any]) -> dict[str, Any]:
        if not (limits := self._preset.reference):
            return fields
        return fields | {
            name: self._clips.audio(self._used[fields[name]], limits.longest_s)
            for name in fields.keys() & self._kind.clip_fields
            if self._kind.accepts(name)
        }

    def _clip(self, field: str, id_or_name: object) -> Clip:
        clip = self._clips.find(self._person, id_or_name) if isinstance(id_or_name, str) else None
        if clip is None:
            self._refuse_if_held(id_or_name, field)
            raise InvalidInput(
                f"The clip for `{field}` is not in your library. It may have been deleted, or have "
                "expired. Add it again.",
                param=field,
            )
        self._used[clip.id] = clip
        return clip

    def _refuse_if_held(self, missing: object, field: str) -> None:
        for speaker in self._held.values():
            if speaker.voice == missing:
                raise voice_has_gone(speaker.name, field)

    def _saved_voice(self, name: str) -> Clip:
        clones = self._kind.clones(self._app_settings)
        clip = self._clips.find(self._person, name)
        # A model that could clone with another checkpoint gives its own reason, later.
        if clip and self._kind.accepts("ref_audio"):
            return clip
        title = self._preset.title
        if clip:
            raise InvalidInput(
                f"{title} cannot clone, so it cannot use the voice {name!r}. "
                f"Use {models_that(lambda kind: kind.clones(self._app_settings))}.",
                param="voice",
            )
        self._refuse_if_held(name, "voice")
        known = [voice.name for voice in self._preset.voices]
        known += [str(voice.name) for voice in self._clips.voices(self._person) if clones]
        choice = ", ".join(known[:_VOICES_NAMED_IN_ERRORS])
        advice = f"Choose from {choice}." if known else "Leave `voice` out."
        raise InvalidInput(f"{title} has no `voice` called {name[:80]!r}. {advice}", param="voice")

    def _transcript(self, clip: Clip) -> str:
        if clip.transcript:
            return clip.transcript
        stretch = f"{clip.start_s:.1f} to {clip.start_s + clip.duration_s:.1f} s"
        cut = f" The recording was cut to {stretch}, so give that stretch's words alone."
        raise InvalidInput(
            f"{self._preset.title} needs a transcript (`ref_text`) of {clip.name or 'the clip'}."
            f"{cut if clip.cut else ' Type exactly what is said in it.'}",
            param="ref_text",
        )
