"""A disk of the soak's own, which it can fill without harming the machine."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

_SIZE = "2g"
_INSIDE = "SOAK_HAS_ITS_OWN_MOUNTS"
_UNSHARE = ["unshare", "--map-root-user", "--mount"]


def enter_own_mounts():
    """Start this program again where it may mount a disk, if the machine allows that."""
    if _INSIDE in os.environ:
        return
    with suppress(OSError, subprocess.CalledProcessError):
        subprocess.run([*_UNSHARE, "true"], check=True, capture_output=True)
        os.execvpe(_UNSHARE[0], [*_UNSHARE, *sys.orig_argv], os.environ | {_INSIDE: "1"})


class Disk:
    def __init__(self, folder):
        self.folder = folder
        self.can_fill = _INSIDE in os.environ
        self._filler = folder / "filler"
        self._full_until = 0

    @contextmanager
    def mounted(self):
        self.folder.mkdir()
        if not self.can_fill:
            yield self
            return
        subprocess.run(["mount", "-t", "tmpfs", f"-osize={_SIZE}", "none", self.folder], check=True)
        try:
            yield self
        finally:
            subprocess.run(["umount", "--lazy", self.folder], check=True)

    def was_full_since(self, moment):
        return moment <= self._full_until

    def fill(self):
        """Again, if something has been deleted since."""
        self._full_until = float("inf")
        with self._filler.open("ab") as file:
            while free := shutil.disk_usage(self.folder).free:
                # The app may take some of that room first.
                with suppress(OSError):
                    end = os.fstat(file.fileno()).st_size
                    os.posix_fallocate(file.fileno(), end, max(free // 2, 1))

    def empty(self):
        self._filler.unlink(missing_ok=True)
        self._full_until = time.monotonic()
