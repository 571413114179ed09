"""What a route can ask for. They are all async, since FastAPI gives any other kind a thread."""

from typing import Annotated, Any

from fastapi import Depends, Request

from voicebooth.api.access import Gate
from voicebooth.api.links import Links
from voicebooth.core.errors import Forbidden
from voicebooth.core.people import Person
from voicebooth.studio.showcase import holder_of
from voicebooth.studio.studio import Studio


def from_state(name: str) -> Any:
    """A dependency on what the app keeps as `app.state.<name>`."""

    async def kept(request: Request) -> Any:
        return getattr(request.app.state, name)

    return Depends(kept)


async def _studio(request: Request) -> Studio:
    """A checkpoint that a command has just added is there for the very next request."""
    studio: Studio = request.app.state.studio
    await studio.checkpoints.follow()
    return studio


async def _person(request: Request) -> Person:
    gate: Gate = request.app.state.gate
    return gate.identify(request)


async def require_owner(request: Request) -> Person:
    person = await _person(request)
    if not person.is_owner:
        raise Forbidden("Only the owner can do this. Sign in with the owner's key.")
    return person


async def _holder(request: Request, take_id: str) -> Person:
    return holder_of(request.app.state.studio, take_id, await _person(request))


TheStudio = Annotated[Studio, Depends(_studio)]
TheLinks = Annotated[Links, from_state("links")]
Asker = Annotated[Person, Depends(_person)]
# For a route that only reads a take, which may be the showcase's.
Holder = Annotated[Person, Depends(_holder)]
Owner = Annotated[Person, Depends(require_owner)]
