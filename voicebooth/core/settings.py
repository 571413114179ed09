"""Every setting, from a flag or a `VOICEBOOTH_*` variable."""

import os
from ipaddress import ip_address, ip_network
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from platformdirs import user_data_path
from pydantic import (
    AnyUrl,
    Field,
    HttpUrl,
    SecretStr,
    UrlConstraints,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from voicebooth.core.engine_settings import EngineSettings, Listed
from voicebooth.core.errors import InvalidInput, explain_invalid
from voicebooth.core.limits import Limits

_Contact = Annotated[AnyUrl, UrlConstraints(allowed_schemes=["https", "http", "mailto"])]


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _usual_proxies() -> list[str]:
    """A Space can be reached only through the hub's proxy, on a private network."""
    return ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"] if "SPACE_ID" in os.environ else []


class Settings(BaseSettings, EngineSettings, Limits):
    model_config = SettingsConfigDict(env_prefix="VOICEBOOTH_", env_ignore_empty=True, frozen=True)

    host: str = Field("127.0.0.1", description="The address to listen on.")
    port: int = Field(7860, ge=0, le=65535, description="The port to listen on.")
    public: bool = Field(False, description="Serve visitors. Any host but loopback implies it.")
    closed: bool = Field(False, description="In public, admit only the owner and listeners.")
    title: str = Field("Voicebooth", max_length=80, description="The page's title.")
    intro: str = Field(
        "Hear, clone, direct and compare open speech models.",
        max_length=400,
        description="The text under the title, and in a link's preview.",
    )
    terms_url: HttpUrl | None = Field(None, description="Your terms, linked from the footer.")
    report_url: _Contact | None = Field(
        None, description="A web or `mailto:` address for reporting misuse, linked from the footer."
    )
    showcase: bool = Field(True, description="In public, make the examples while nobody speaks.")
    watermark: Literal["clones", "all", "off"] = Field(
        "clones", description="What is marked: visitors' cloned speech, `all` or `off`."
    )
    visitor_uploads: bool = Field(True, description="Visitors may upload and record voices.")
    api_key: SecretStr | None = Field(None, description="The owner's key. Made if not set.")
    trusted_proxies: Listed = Field(
        default_factory=_usual_proxies,
        description="Addresses or networks whose `X-Forwarded-For` is believed.",
    )
    root_path: str = Field("", description="A path prefix that the proxy does not take off.")
    model_aliases: Listed = Field([], description="Other names for models, each as ALIAS=MODEL.")
    voice_aliases: Listed = Field([], description="Other names for voices, each as ALIAS=VOICE.")
    drain_s: float = Field(8, ge=0, description="Seconds that streams get to finish on SIGTERM.")
    data_dir: Path = Field(
        default_factory=lambda: user_data_path("voicebooth", appauthor=False),
        description="Where voices, takes and listening tests are kept.",
    )
    bucket_dir: Path | None = Field(
        None, description="A mounted bucket's folder, where a lasting copy of the library is kept."
    )
    bucket_sync_s: float = Field(
        5, gt=0, le=3600, description="Seconds between looks for changes to copy to the bucket."
    )
    whisper_model: str = Field(
        "openai/whisper-base", description="The model that transcribes, or `off`."
    )
    likeness_model: str | None = Field(
        None, description="A hub model that scores likeness, in place of Resemblyzer's."
    )
    api_store: bool = Field(True, description="Keep the speech API's takes, unless told not to.")
    server: str | None = Field(None, description="A running Voicebooth for commands to use.")
    server_key: SecretStr | None = Field(None, description="The key to show to that server.")
    unattended_s: float = Field(
        30, ge=0, description="Seconds after which a take that no page is following is stopped."
    )

    @field_validator("data_dir", "bucket_dir")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().absolute()

    @model_validator(mode="after")
    def _bucket_is_apart(self) -> Self:
        if self.bucket_dir and self.data_dir.resolve().is_relative_to(self.bucket_dir.resolve()):
            raise ValueError("`data_dir` must be on a local disk, outside `bucket_dir`")
        return self

    @field_validator("trusted_proxies")
    @classmethod
    def _networks(cls, proxies: list[str]) -> list[str]:
        return [str(ip_network(proxy, strict=False)) for proxy in proxies]

    @field_validator("root_path")
    @classmethod
    def _one_leading_slash(cls, path: str) -> str:
        return f"/{path.strip().strip('/')}".rstrip("/")

    @property
    def is_public(self) -> bool:
        return self.public or not is_loopback(self.host)


def load_settings(**flags: Any) -> Settings:
    """Flags that were given win over the environment."""
    given = {name: value for name, value in flags.items() if value not in (None, [])}
    try:
        return Settings(**given)
    except ValidationError as error:
        raise explain_invalid(error, "A flag or VOICEBOOTH_* variable") from error


def only_here(settings: Settings) -> Settings:
    """For work that cannot be done on a server's library, and must not seem to be."""
    if settings.server:
        raise InvalidInput(
            "This command works only on this machine's library, and VOICEBOOTH_SERVER names "
            "another. Run it on the server, or put VOICEBOOTH_SERVER= before it to work here."
        )
    return settings
