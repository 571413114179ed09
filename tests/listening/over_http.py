"""An owner and listeners who use the routes, with a real studio and database behind them."""

import asyncio
import csv
import io

import httpx

from tests.listening import rig
from tests.listening.rig import KEY
from voicebooth.api.app import create_app
from voicebooth.listening.results import report_of
from voicebooth.listening.store import Store


class Booth:
    """An app that is closed to visitors, with one client for its owner and one for anybody."""

    def __init__(self, studio):
        transport = httpx.ASGITransport(create_app(studio))
        self.store = Store(studio.database)
        self.anybody = httpx.AsyncClient(transport=transport, base_url="http://booth")
        self.owner = httpx.AsyncClient(
            transport=transport,
            base_url="http://booth/api/listening",
            headers={"Authorization": f"Bearer {KEY}"},
        )

    async def upload(self, source, items=3, **replaced):
        response = await self.owner.post("uploads", content=rig.zip_of(source, items, **replaced))
        return response.json()["folder"]

    async def draft(self, **plan):
        if "systems" not in plan:
            names = ("Walrus", "Quokka")
            plan["systems"] = [{"name": name, "folder": await self.upload(name)} for name in names]
        response = await self.owner.post("tests", json=plan)
        assert response.status_code == 200, response.text
        return await self.settled(response.json()["id"])

    async def settled(self, test_id):
        while (test := (await self.owner.get(f"tests/{test_id}")).json())["making"]:
            await asyncio.sleep(0.02)
        return test

    async def do(self, test, action):
        (await self.owner.post(f"tests/{test['id']}/{action}")).raise_for_status()
        return await self.settled(test["id"])

    async def opened(self, **plan):
        return await self.do(await self.draft(**plan), "open")

    async def join(self, test, name="Ann"):
        joined = await self.anybody.post(f"{test['link']}listeners", json={"name": name})
        return f"{test['link']}listeners/{joined.json()['token']}"

    async def finish(self, home, answer):
        """Returns every clip that was heard."""
        heard, progress = [], (await self.anybody.get(home)).json()
        while progress["trials"]:
            path = f"{home}/trials/{progress['trials'][0]['position']}"
            tokens = progress["trials"][0]["clips"]
            clips = [(await self.anybody.get(f"{path}/{token}")).content for token in tokens]
            scores = answer([rig.recognise(clip) for clip in clips])
            progress = (await self.anybody.post(path, json={"scores": scores})).json()
            heard += clips
        return heard

    async def notes(self, test):
        return report_of(self.store, self.store.get(test["id"])).notes

    async def rows(self, test):
        exported = await self.owner.get(f"tests/{test['id']}/ratings")
        return list(csv.DictReader(io.StringIO(exported.text)))


def attentive(method):
    return lambda heard: rig.scores_for(method, heard)
