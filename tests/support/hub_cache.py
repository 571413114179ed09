"""Lays out a hub's cache by hand, as a download would leave it."""

_COMMIT = "0" * 40


def snapshot_in(cache, repository):
    return cache / f"models--{repository.replace('/', '--')}" / "snapshots" / _COMMIT


def keep(cache, repository, names=()):
    """The repository's folder, with an empty file for each of `names` that it lacks."""
    snapshot = touch(snapshot_in(cache, repository), names)
    (touch(snapshot.parents[1] / "refs") / "main").write_text(_COMMIT)
    return snapshot


def touch(folder, names=()):
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder
