"""Who is asking: the owner, or one visitor."""

from dataclasses import dataclass

_OWNER_ID = "owner"


@dataclass(frozen=True)
class Person:
    """`id` marks what is theirs in the library. `address` is where this request came from."""

    id: str
    address: str = ""

    @property
    def is_owner(self) -> bool:
        return self.id == _OWNER_ID


OWNER = Person(_OWNER_ID)
