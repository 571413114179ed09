"""What a visitor may start and keep. The owner is never refused here."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Protocol
from weakref import WeakKeyDictionary

from voicebooth.core.audio import SAMPLE_BYTES
from voicebooth.core.errors import Busy, DatabaseDamaged, Forbidden, StorageFull, TooLarge
from voicebooth.core.limits import MEGABYTE
from voicebooth.core.people import SHOWCASE, Person
from voicebooth.core.settings import Settings
from voicebooth.core.text import LETTERS_PER_S
from voicebooth.studio.script.reading import Script
from voicebooth.studio.storage.disk_use import DiskUse
from voicebooth.studio.visits import Visits

_TAKE_RETRY_S = 5
_STORAGE_RETRY_S = 600
# Visitors leave this much of the disk to the owner and the system.
_KEPT_FREE_BYTES = 256 * MEGABYTE
# A growing take is held against the limits each time that it has gained this much.
_CHECKED_EVERY_BYTES = 64 * 1024


class Growing(Protocol):
    """As much of a take as the allowance counts."""

    id: str
    text: str
    rate_hz: int

    @property
    def audio_bytes(self) -> int: ...


class Running(Protocol):
    """As much of a job as the allowance counts."""

    person: Person

    @property
    def take(self) -> Growing: ...


class Allowance:
    def __init__(self, settings: Settings, disk: DiskUse, jobs: Mapping[str, Running]) -> None:
        self.disk = disk
        self.visits = Visits()
        self._settings = settings
        self._jobs = jobs
        self._unkept: list[Running] = []
        # The bytes that each running take has, and had when it was last checked.
        self._grown: WeakKeyDictionary[Running, tuple[int, int]] = WeakKeyDictionary()

    def admit_take(self, person: Person) -> None:
        if person.is_owner:
            return
        self.visits.check()
        most = self._settings.visitor_parallel_takes
        theirs, neighbours, _ = _shares(person, self._jobs.values())
        if len(theirs) >= most:
            raise Busy(
                f"A visitor can have {most} takes being made at once. Wait for one, or stop it.",
                retry_after_s=_TAKE_RETRY_S,
            )
        if len(neighbours) >= (ceiling := int(most * self._settings.address_factor)):
            raise Busy(
                f"The visitors at your address can have {ceiling} takes being made at once. "
                "Try again in a few seconds.",
                retry_after_s=_TAKE_RETRY_S,
            )
        self._check_disk(person)

    def admit_recording(self, person: Person) -> None:
        """Routes ask this before they read one."""
        if not self.takes_recordings_from(person):
            raise Forbidden(
                "This Voicebooth takes no recordings from visitors. Use an example voice, or one "
                "that the owner shares."
            )

    def takes_recordings_from(self, person: Person) -> bool:
        return person.is_owner or self._settings.visitor_uploads

    def admit_audio(self, take: Growing, size: int) -> None:
        """Stop a take that has passed its visitor's limit. Its text only hints at its length."""
        job = self._jobs.get(take.id)
        if not job or job.person.is_owner:
            return
        held, checked = self._grown.get(job) or (take.audio_bytes,) * 2
        if held - checked >= _CHECKED_EVERY_BYTES:
            checked = held
            # Room was set aside for as much as was expected, so others' takes cannot cut it off.
            self._check_caps(job.person, self._held_by, shared=held > _expected(job))
        self._grown[job] = held + size, checked

    def check_pauses(self, person: Person, script: Script) -> None:
        """A pause costs a few characters to ask for, and megabytes once it is in a file."""
        if person.is_owner or not script.has_pauses:
            return
        most_s = self._settings.visitor_pauses_s
        pauses_ms = sum(part.pause_before_ms + part.pause_after_ms for part in script.segments())
        if pauses_ms > 1000 * most_s:
            raise TooLarge(
                f"A visitor's take can hold {most_s:g} s of pauses, and this one has "
                f"{pauses_ms / 1000:,.0f} s. Shorten them.",
                param="text",
            )

    def check_voices(self, person: Person, saved: int) -> None:
        if not person.is_owner and saved >= (most := self._settings.visitor_voices):
            raise Busy(
                f"A visitor can save {most} voices. Delete one first.",
                retry_after_s=_STORAGE_RETRY_S,
            )

    @contextmanager
    def storing(self, person: Person) -> Iterator[None]:
        """Around anything that adds a clip."""
        if not person.is_owner:
            self._check_disk(person)
        try:
            with self.visits.writing(person):
                yield
        finally:
            self.settle(person)

    @contextmanager
    def holding(self, job: Running) -> Iterator[None]:
        """Count a take that has no rows, whose audio is on the disk until it has been read."""
        self._unkept.append(job)
        try:
            yield
        finally:
            self._unkept.remove(job)

    def settle(self, person: Person) -> None:
        """Count again what the person keeps, once that has changed."""
        if not person.is_owner:
            # This follows other work, which has already said so if the database is damaged.
            with suppress(DatabaseDamaged):
                self.disk.measure(person, self._jobs)

    def _held_by(self, job: Running) -> float:
        return self._grown[job][0] if job in self._grown else job.take.audio_bytes

    def _check_disk(self, person: Person) -> None:
        self.disk.measure(person, self._jobs)
        self._check_caps(person, lambda job: max(self._held_by(job), _expected(job)))
        if shutil.disk_usage(self._settings.data_dir).free < _KEPT_FREE_BYTES:
            raise StorageFull(
                "This server's disk is nearly full, so it makes nothing new for visitors. "
                "Try again later.",
                retry_after_s=_STORAGE_RETRY_S,
            )

    def _check_caps(
        self, person: Person, size: Callable[[Running], float], *, shared: bool = True
    ) -> None:
        if person == SHOWCASE:
            return
        settings, disk = self._settings, self.disk
        theirs, neighbours, everyone = _shares(person, {*self._jobs.values(), *self._unkept})
        most_mb = settings.visitor_disk_mb
        if disk.of_visitor(person) + sum(map(size, theirs)) >= most_mb * MEGABYTE:
            advice = "Delete some first, in the Library."
            if person.is_keyless:
                advice = "Those made without a key soon expire, so try again in a few minutes."
            raise Busy(
                f"A visitor can keep {most_mb:g} MB of takes and recordings. {advice}",
                retry_after_s=_STORAGE_RETRY_S,
            )
        if not shared:
            return
        ceiling_mb = most_mb * settings.address_factor
        if disk.of_address(person) + sum(map(size, neighbours)) >= ceiling_mb * MEGABYTE:
            raise Busy(
                f"The visitors at your address can keep {ceiling_mb:g} MB of takes and recordings. "
                "Delete some, or wait for them to expire.",
                retry_after_s=_STORAGE_RETRY_S,
            )
        if disk.of_all() + sum(map(size, everyone)) >= settings.all_visitors_disk_mb * MEGABYTE:
            raise Busy(
                f"All visitors together can keep {settings.all_visitors_disk_mb:g} MB, and that is "
                "used up. Try again once older takes have expired.",
                retry_after_s=_STORAGE_RETRY_S,
            )


def _shares(person: Person, every: Iterable[Running]) -> tuple[list[Running], ...]:
    """The jobs of this visitor, of their address, and of all visitors."""
    jobs = [job for job in every if not job.person.is_owner]
    return (
        [job for job in jobs if job.person.counted_as == person.counted_as],
        [job for job in jobs if job.person.address == person.address],
        jobs,
    )


def _expected(job: Running) -> float:
    """Roughly the bytes that its take will have when it ends."""
    return len(job.take.text) / LETTERS_PER_S * job.take.rate_hz * SAMPLE_BYTES
