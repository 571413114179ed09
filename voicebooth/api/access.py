"""Who is asking, and whether they may ask at all."""

import hashlib
import secrets
from ipaddress import IPv6Address, IPv6Network
from urllib.parse import unquote

import regex
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from voicebooth.core.errors import Forbidden, InvalidInput, NotSignedIn
from voicebooth.core.people import KEYLESS, OWNER, Person
from voicebooth.core.settings import Settings, is_loopback

# The page uses a header of its own, since a proxy in front may be using `Authorization`.
KEY_HEADER = "X-Voicebooth-Key"

_VISITOR_KEY = regex.compile(r"visitor-[\w-]{20,100}", regex.ASCII)
# What clients that insist on a key are given when there is none, and the hub's own tokens.
_NO_KEY = regex.compile(r"|empty|none|visitor|not-needed|hf_\w+", regex.IGNORECASE)
_PORT = regex.compile(r":\d+$")
_FORWARDING = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")


class Gate:
    """A visitor is known by a key that their own browser or script made up, never by a cookie."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.owner_key = _owner_key(settings) if settings.is_public else ""

    def identify(self, connection: HTTPConnection) -> Person:
        address = _address(connection)
        if not self._settings.is_public:
            return Person(OWNER.id, address)
        key = _presented_key(connection)
        # The page escapes its key, since a header cannot hold every character.
        spellings = (key.encode(), unquote(key).encode())
        if any(secrets.compare_digest(each, self.owner_key.encode()) for each in spellings):
            return Person(OWNER.id, address)
        if self._settings.closed:
            raise NotSignedIn(
                "This Voicebooth is closed to visitors. Sign in with the owner's key."
            )
        if _VISITOR_KEY.fullmatch(key):
            return Person(hashlib.sha256(key.encode()).hexdigest()[:32], address)
        if _NO_KEY.fullmatch(key):
            # Colleagues share an address, so a keyless request is nobody that we have met.
            return _keyless(address)
        raise NotSignedIn(
            "That is not the owner's key. To ask as a visitor, send no key or the key `visitor`."
        )

    def presumed(self, connection: HTTPConnection) -> Person:
        """Whose limits apply, even to a request that a route will go on to refuse."""
        try:
            return self.identify(connection)
        except NotSignedIn:
            return _keyless(_address(connection))


class LoopbackOnly:
    """Outside public mode everyone is the owner, so only the machine's own requests get in."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (reason := _why_foreign(HTTPConnection(scope))):
            raise Forbidden(
                f"This Voicebooth serves only its own machine, and this request {reason}. "
                "Start it with --public to serve other people or to run behind a proxy."
            )
        await self._app(scope, receive, send)


def _why_foreign(connection: HTTPConnection) -> str | None:
    headers = connection.headers
    host = headers.get("host", "")
    if any(name in headers for name in _FORWARDING):
        return "was forwarded"
    if not is_loopback(_PORT.sub("", host)):
        return "names another host"
    if headers.get("origin", f"http://{host}").partition("://")[2] != host:
        return "comes from another site"
    return None


def require_consent(person: Person, consent: bool) -> None:
    if not (consent or person.is_owner):
        raise InvalidInput(
            "Before a voice is cloned, confirm that it is yours or that you have the speaker's "
            "permission: set `consent` to true.",
            param="consent",
        )


def _keyless(address: str) -> Person:
    return Person(KEYLESS + secrets.token_hex(16), address)


def _address(connection: HTTPConnection) -> str:
    """One subscriber has a whole /64 of IPv6 addresses to choose from."""
    host = connection.client.host if connection.client else ""
    if ":" not in host:
        return host
    try:
        address = IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))


def _presented_key(connection: HTTPConnection) -> str:
    scheme, _, bearer = connection.headers.get("authorization", "").partition(" ")
    return connection.headers.get(KEY_HEADER, bearer if scheme.lower() == "bearer" else "").strip()


def _owner_key(settings: Settings) -> str:
    if settings.api_key and (key := settings.api_key.get_secret_value().strip()):
        return key
    path = settings.data_dir / "api-key"
    if not (path.exists() and path.read_text(encoding="utf-8").strip()):
        path.touch(mode=0o600)
        path.write_text(f"vb-{secrets.token_urlsafe(24)}\n", encoding="utf-8")
    return path.read_text(encoding="utf-8").strip()
