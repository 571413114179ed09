"""The limits that the owner can set."""

from pydantic import BaseModel, Field

MEGABYTE = 1024 * 1024


class Limits(BaseModel):
    max_text_chars: int = Field(100_000, gt=0, description="Characters in one take.")
    max_upload_mb: float = Field(200, gt=0, description="Size of one recording.")
    max_recording_s: float = Field(1800, gt=0, description="Length of one recording.")
