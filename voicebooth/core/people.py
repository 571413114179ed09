"""Who is asking: the owner, or one visitor."""

from dataclasses import dataclass

_OWNER_ID = "owner"
# How the id begins of a visitor who gave no key, and so lasts for one request.
KEYLESS = "keyless-"
HOW_TO_GET_A_KEY = (
    "Make up a key, `visitor-` and 20 to 100 random letters or digits, and send it with every "
    "request."
)


@dataclass(frozen=True)
class Person:
    """`id` marks what is theirs in the library. `address` is where this request came from."""

    id: str
    address: str = ""

    @property
    def is_owner(self) -> bool:
        return self.id == _OWNER_ID

    @property
    def is_keyless(self) -> bool:
        return self.id.startswith(KEYLESS)

    @property
    def counted_as(self) -> str:
        """Whose limits a request uses. The keyless requests of one address are one visitor's."""
        return KEYLESS + self.address if self.is_keyless else self.id


OWNER = Person(_OWNER_ID)
SHOWCASE = Person("showcase")
