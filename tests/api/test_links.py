"""The addresses of downloads."""

import asyncio

import pytest
from fastapi import Response

from voicebooth.api import expiring_store
from voicebooth.api.links import Links
from voicebooth.core.errors import NotFound


async def test_a_link_answers_until_it_expires(monkeypatch):
    async def respond():
        return Response(b"sound")

    monkeypatch.setattr(expiring_store, "LIFETIME_S", 0.01)
    links = Links()
    token = links.issue(respond).rpartition("/")[2]
    assert (await links.open(token)).body == b"sound"
    await asyncio.sleep(0.02)
    with pytest.raises(NotFound, match="expired"):
        await links.open(token)
