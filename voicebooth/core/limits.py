"""The limits that the owner can set."""

from pydantic import BaseModel, Field

from voicebooth.core.people import Person

MEGABYTE = 1024 * 1024
DEEPEST_JSON = 16
# Commas and brackets, outside its strings.
MOST_JSON_MARKS = 10_000
# A request that starts no work has a limit this many times looser.
READS_PER_WORK = 10


class Limits(BaseModel):
    """A `max_` limit holds for everyone. A `visitor_` one holds for each visitor as well."""

    max_text_chars: int = Field(100_000, gt=0, description="Characters in one take.")
    max_upload_mb: float = Field(200, gt=0, description="Size of one recording.")
    max_recording_s: float = Field(1800, gt=0, description="Length of one recording.")
    max_inline_mb: float = Field(
        32, gt=0, description="Size of one request to the speech API, with its inline audio."
    )
    max_pronunciations: int = Field(5000, ge=0, description="Entries in one pronunciation list.")
    visitor_text_chars: int = Field(10_000, gt=0, description="Characters in a visitor's take.")
    visitor_upload_mb: float = Field(50, gt=0, description="Size of a visitor's recording.")
    visitor_recording_s: float = Field(600, gt=0, description="Length of a visitor's recording.")
    visitor_pauses_s: float = Field(600, ge=0, description="Pauses in a visitor's take, in all.")
    visitor_requests_per_min: int = Field(
        120, gt=0, description="A visitor's requests a minute that start work."
    )
    visitor_parallel_takes: int = Field(
        8, gt=0, description="A visitor's takes being made at once."
    )
    visitor_open_requests: int = Field(
        24, gt=0, description="A visitor's streams, uploads and other requests open at once."
    )
    visitor_voices: int = Field(50, ge=0, description="A visitor's saved voices.")
    visitor_pronunciations: int = Field(
        200, ge=0, description="Entries in a visitor's pronunciation list."
    )
    visitor_disk_mb: float = Field(500, gt=0, description="Disk for a visitor's takes and clips.")
    address_factor: float = Field(
        5,
        ge=1,
        description="How many visitors' worth of rate, takes, streams and disk one address gets.",
    )
    all_visitors_disk_mb: float = Field(10_000, gt=0, description="Disk for all visitors together.")
    visitor_expiry_h: float = Field(
        24,
        gt=0,
        description="Hours after which a visitor's take, clip, voice or pronunciation is deleted.",
    )

    def text_chars_for(self, person: Person) -> int:
        return int(_limit_for(person, self.max_text_chars, self.visitor_text_chars))

    def json_bytes_for(self, person: Person) -> int:
        """Room for the longest text, at the twelve bytes that an escaped emoji takes."""
        return 12 * self.text_chars_for(person) + MEGABYTE // 4

    def upload_mb_for(self, person: Person) -> float:
        return _limit_for(person, self.max_upload_mb, self.visitor_upload_mb)

    def recording_s_for(self, person: Person) -> float:
        return _limit_for(person, self.max_recording_s, self.visitor_recording_s)

    def pronunciations_for(self, person: Person) -> int:
        return int(_limit_for(person, self.max_pronunciations, self.visitor_pronunciations))


def _limit_for(person: Person, everyone: float, visitor: float) -> float:
    return everyone if person.is_owner else min(everyone, visitor)
