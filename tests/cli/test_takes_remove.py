import asyncio

from tests.support.app import run_command
from voicebooth.core.people import OWNER, Person
from voicebooth.studio.order import Order

VISITOR = Person("visitor")


async def test_takes_are_removed_by_id_or_by_age(studio):
    async def made(days_ago, person=OWNER):
        take = await studio.start(person, Order(model="gepard", text="Hello.")).wait()
        with studio.database.writing() as db:
            sql = "UPDATE takes SET created_at = created_at - ? WHERE id = ?"
            db.execute(sql, (days_ago * 86_400, take.id))
        return take.id

    async def remove(*arguments):
        data_dir = studio.settings.data_dir
        return await asyncio.to_thread(run_command, data_dir, "takes", "remove", *arguments)

    def left():
        listed = {take.id for person in (OWNER, VISITOR) for take in studio.takes.find(person)}
        assert listed == {path.name for path in (studio.settings.data_dir / "takes").iterdir()}
        return listed

    old, starred, recent, named = [await made(days) for days in (31, 31, 29, 0)]
    theirs = await made(31, VISITOR)
    studio.takes.star(OWNER, starred, True)
    for arguments, reason in (
        ((named, theirs), "none was removed"),
        (("--older-than", "30"), "is not an age"),
        (("--older-than", "6m", "--yes"), "is not an age"),
        ((), "either"),
    ):
        refused = await remove(*arguments)
        assert refused.returncode
        assert reason in refused.stderr
    assert left() == {old, starred, recent, named, theirs}
    assert "Removed 1 take." in (await remove("--older-than", "30d", "--yes")).stderr
    assert "Removed 2 takes." in (await remove(named, starred, named)).stderr
    assert left() == {recent, theirs}
