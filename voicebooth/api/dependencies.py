"""What a route can ask for. They are all async, since FastAPI gives any other kind a thread."""

from typing import Annotated

from fastapi import Depends, Request

from voicebooth.api.access import Gate
from voicebooth.api.links import Links
from voicebooth.core.errors import Forbidden
from voicebooth.core.people import Person
from voicebooth.studio.studio import Studio


async def _studio(request: Request) -> Studio:
    studio: Studio = request.app.state.studio
    return studio


async def _links(request: Request) -> Links:
    links: Links = request.app.state.links
    return links


async def _person(request: Request) -> Person:
    gate: Gate = request.app.state.gate
    return gate.identify(request)


async def require_owner(request: Request) -> Person:
    person = await _person(request)
    if not person.is_owner:
        raise Forbidden("Only the owner can do this. Sign in with the owner's key.")
    return person


TheStudio = Annotated[Studio, Depends(_studio)]
TheLinks = Annotated[Links, Depends(_links)]
Asker = Annotated[Person, Depends(_person)]
Owner = Annotated[Person, Depends(require_owner)]
