"""One visitor who sends many heavy requests at once, again and again, from a process of its own."""

import multiprocessing
import os
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field

import httpx

from tests.support.waiting import wait_until


@dataclass(frozen=True)
class Deed:
    """A request, with httpx's `options`, and the status that it must get."""

    method: str
    path: str
    options: dict = field(default_factory=dict)
    status: int = 200

    def do(self, http):
        with http.stream(self.method, self.path, timeout=600, **self.options) as response:
            assert response.status_code == self.status, response.read()[:300]
            for _ in response.iter_raw():
                pass


@contextmanager
def burden(http, deed, at_once):
    """Begins as the first requests are sent. At its end the visitor leaves without a word."""
    spawn = multiprocessing.get_context("spawn")
    begun = spawn.Event()
    given = str(http.base_url), dict(http.headers), deed, at_once, begun
    visitor = spawn.Process(target=_visit, args=given)
    visitor.start()
    try:
        wait_until(lambda: begun.is_set() or not visitor.is_alive(), timeout_s=120)
        yield
        assert visitor.is_alive(), "One of the visitor's requests failed."
    finally:
        visitor.kill()
        visitor.join()


def _visit(url, headers, deed, at_once, begun):
    http = httpx.Client(base_url=url, headers=headers, trust_env=False)
    failed = threading.Event()
    # A real visitor's own work is done on another machine.
    os.nice(19)

    def repeat():
        try:
            while True:
                deed.do(http)
        finally:
            failed.set()

    for _ in range(at_once):
        threading.Thread(target=repeat, daemon=True).start()
    begun.set()
    failed.wait()
