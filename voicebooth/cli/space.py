"""Fitting the image to a Hugging Face Space, where its volume is a bucket."""

import os
from pathlib import Path

# Each needs lasting symlinks, locks or quick reads. Other caches follow HOME.
_NEED_A_DISK = (
    "HOME",
    "HF_HOME",
    "HF_HUB_CACHE",
    "TORCHINDUCTOR_CACHE_DIR",
    "TRITON_CACHE_DIR",
    "VLLM_CACHE_ROOT",
    "VOICEBOOTH_DATA_DIR",
    "VOICEBOOTH_ENGINE_STATE_DIR",
)


def move_to_local_disk() -> None:
    """Point this process and its children off the volume, and keep only the library there.

    An image cannot know whether it will run on a Space, so it names both places. The choice must be
    made before any library reads these variables.
    """
    env = os.environ
    volume, disk = env.get("VOICEBOOTH_IMAGE_VOLUME"), env.get("VOICEBOOTH_IMAGE_DISK")
    if not (env.get("SPACE_ID") and volume and disk):
        return
    if not env.get("VOICEBOOTH_BUCKET_DIR"):
        # Wherever the data folder was put, that is the storage that lasts.
        env["VOICEBOOTH_BUCKET_DIR"] = env.get("VOICEBOOTH_DATA_DIR") or f"{volume}/voicebooth"
        env["VOICEBOOTH_DATA_DIR"] = f"{disk}/voicebooth"
    for name in _NEED_A_DISK:
        if (path := Path(env.get(name, ""))).is_relative_to(volume):
            env[name] = str(disk / path.relative_to(volume))
