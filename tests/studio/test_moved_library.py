"""A library that is opened somewhere else than where it was written."""

import io
import os
import shutil
from pathlib import Path

from tests.listening import rig
from voicebooth.core.settings import Settings
from voicebooth.listening.making.uploads import add_upload, locate_upload, sweep_uploads
from voicebooth.listening.plans.plan import Plan
from voicebooth.listening.store import Store
from voicebooth.studio.storage.backup import back_up
from voicebooth.studio.storage.bucket.keeper import open_library


def test_a_restored_backup_keeps_its_uploads_and_does_without_the_backup(tmp_path):
    data, backup = tmp_path / "data", tmp_path / 'Zoë\'s "Monday"'
    with open_library(Settings(data_dir=data)) as database:
        store = Store(database)
        names = {
            name: add_upload(store, io.BytesIO(rig.zip_of(name, 2)))[0] for name in rig.SOURCES
        }
        zips = {name: locate_upload(store, names[name]) for name in names}
        systems = [{"name": name, "folder": str(path)} for name, path in zips.items()]
        sentences = [{"id": item, "text": text} for text, item in rig.ITEMS.items()]
        store.add(Plan(method="mos", sentences=sentences, systems=systems))
    for path in zips.values():
        os.utime(path, (0, 0))
    back_up(data, backup)
    shutil.rmtree(data)
    shutil.copytree(backup, data)
    shutil.rmtree(backup)

    with open_library(Settings(data_dir=data)) as database:
        sweep_uploads(store := Store(database))
        [draft] = store.all()
    assert all(path.exists() for path in zips.values())
    assert [Path(system.folder) for system in draft.plan.systems] == [*zips.values()]
