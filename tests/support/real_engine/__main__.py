"""Runs one `vllm` command line, or with `warm SOCKET_FD`, any number that share one slow import."""

import socket
import sys

from tests.support.real_engine import forking, importing

importing.load("tests.support.real_engine.serving")
from tests.support.real_engine.serving import serve  # noqa: E402


def run_each_in_a_fork(listener):
    importing.load(*importing.USED_BY_EVERY_SERVER, *importing.USED_BY_THE_STAGES)
    arguments = forking.wait_for_a_fork(listener)
    if arguments[0] == "python":
        exec(arguments[1], {})
    else:
        serve(arguments)


if sys.argv[1:2] == ["warm"]:
    run_each_in_a_fork(socket.socket(fileno=int(sys.argv[2])))
else:
    serve(sys.argv[1:])
