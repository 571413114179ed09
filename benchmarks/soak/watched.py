"""The `voicebooth` command, which on SIGUSR1 prints what only it can count."""

import asyncio
import gc
import json
import signal
import sys

from voicebooth.cli.main import main


def _report(*_):
    gc.collect()
    tasks = sorted(task.get_coro().__qualname__ for task in asyncio.all_tasks())
    print("vitals", json.dumps({"tasks": tasks, "blocks": sys.getallocatedblocks()}), flush=True)


if __name__ == "__main__":
    signal.signal(signal.SIGUSR1, _report)
    main()
