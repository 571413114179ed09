"""Every failure that a person is shown. A message says what happened and what to do."""

import errno
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from typing import Any, Self

from pydantic import ValidationError

from voicebooth.core.people import Person


class VoiceboothError(Exception):
    """`status` and `code` are how HTTP reports it; `param` names the field at fault.

    `advice` is what only the person who runs the machine can do about it. It ends `message`.
    """

    status = 500
    code = "internal_error"

    def __init__(
        self,
        message: str,
        *,
        param: str | None = None,
        retry_after_s: float | None = None,
        advice: str = "",
    ) -> None:
        self.reason = message
        self.advice = advice
        self.message = f"{message} {advice}" if advice else message
        self.param = param
        self.retry_after_s = retry_after_s
        super().__init__(self.message)

    def told_to(self, person: Person) -> Self:
        """A visitor learns what happened, and gets none of the advice."""
        if person.is_owner or not self.advice:
            return self
        told = copy(self)
        told.message, told.advice, told.args = self.reason, "", (self.reason,)
        return told


class InvalidInput(VoiceboothError):
    status = 400
    code = "invalid_input"


class NotSignedIn(VoiceboothError):
    status = 401
    code = "not_signed_in"


class Forbidden(VoiceboothError):
    status = 403
    code = "forbidden"


class NotFound(VoiceboothError):
    """Also what belongs to somebody else, so that its existence is not given away."""

    status = 404
    code = "not_found"


class Conflict(VoiceboothError):
    status = 409
    code = "conflict"


class Damaged(VoiceboothError):
    """A file of the library is missing, or is not what was written."""

    status = 409
    code = "damaged"


class DatabaseDamaged(Damaged):
    status = 500


class TooLarge(VoiceboothError):
    status = 413
    code = "too_large"


class Busy(VoiceboothError):
    """A rate, a queue or the GPU is at its limit. The same request may work later."""

    status = 429
    code = "busy"


class StorageFull(VoiceboothError):
    status = 507
    code = "storage_full"


class EngineError(VoiceboothError):
    status = 502
    code = "engine_error"


class EngineUnavailable(EngineError):
    """There is no engine, it does not answer, or it could not be started."""

    status = 503
    code = "engine_unavailable"


class WrongModel(EngineError):
    code = "wrong_model"


class EngineRefused(EngineError):
    status = 400
    code = "engine_refused"


class EngineStalled(EngineError):
    status = 504
    code = "engine_stalled"


class EngineFailed(EngineError):
    code = "engine_failed"


def complaint(error: Mapping[str, Any]) -> str:
    """One of pydantic's, which for a pattern would quote the regular expression."""
    if error["type"] == "string_pattern_mismatch":
        return "Input should have no square bracket, line break or other special character"
    return str(error["msg"]).removeprefix("Value error, ")


def explain_invalid(error: ValidationError, subject: str) -> InvalidInput:
    """Put pydantic's first complaint in plain words. `subject` is what was being made."""
    first = error.errors(include_url=False)[0]
    field = ".".join(str(part) for part in first["loc"])
    if first["type"] == "extra_forbidden":
        return InvalidInput(f"{subject} does not use `{field}`. Leave it out.", param=field)
    if first["type"] == "missing":
        return InvalidInput(f"{subject} needs `{field}`.", param=field)
    reason = complaint(first).replace("Input should", "it should")
    where = f"{subject}: `{field}` is not valid" if field else f"{subject} is not valid"
    return InvalidInput(f"{where}: {reason.rstrip('.')}.", param=field or None)


@contextmanager
def writing_to_disk() -> Iterator[None]:
    """Turn a full disk, met by a file or by SQLite, into `StorageFull`."""
    full = StorageFull("The disk is full. Delete some takes or free some space, then try again.")
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise full from error
        raise
    except sqlite3.OperationalError as error:
        if sqlite_code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE):
            raise full from error
        # SQLite does not tell a quota from any other write that the system refuses.
        if sqlite_code(error) in (sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_FSYNC):
            raise StorageFull(
                "The disk is full, or cannot be written to. Delete some takes, or check the disk "
                "and its quota, then try again."
            ) from error
        raise


def sqlite_code(error: sqlite3.Error) -> int:
    """Zero for an error that Python's module raised, and SQLite did not."""
    return getattr(error, "sqlite_errorcode", 0)
