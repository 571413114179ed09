"""Runs one `vllm` command line, or with `warm SOCKET_FD`, any number that share one slow import."""

import argparse
import contextlib
import os
import socket
import sys
import tempfile
from importlib import reload
from pathlib import Path

from tests.support.real_engine import forking, importing

OFFLINE = {"HF_HUB_OFFLINE": "1", "VLLM_NO_USAGE_STATS": "1", "CUDA_VISIBLE_DEVICES": ""}
os.environ.update(OFFLINE)

with importing.in_bulk():
    import huggingface_hub.constants
    from vllm.entrypoints.cli.main import main as vllm_main

    from tests.support.real_engine import model_files, stages
    from tests.support.served_models import MODELS, model_id_for


def run(arguments):
    parser = argparse.ArgumentParser(prog="vllm", allow_abbrev=False)
    parser.add_argument("command", choices=["serve"])
    parser.add_argument("model")
    parser.add_argument("--deploy-config")
    options, _ = parser.parse_known_args(arguments)
    model_id = model_id_for(options.model, options.deploy_config)

    given = os.environ.get("REAL_ENGINE_DIR")
    with contextlib.nullcontext(given) if given else tempfile.TemporaryDirectory() as place:
        folder = Path(place).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "pid").write_text(str(os.getpid()))
        os.environ["SPEAKER_SAMPLES_DIR"] = str(folder / "speakers")
        # From here the hub id is also the path of a local folder, so nothing is downloaded.
        os.chdir(folder)
        model_files.write(model_id, Path(options.model))
        stages.install(MODELS[model_id])
        sys.argv = ["vllm", *arguments]
        vllm_main()


def run_each_in_a_fork(listener):
    importing.load(*importing.USED_BY_EVERY_SERVER)
    kept = OFFLINE | {"PYTHONPATH": os.environ["PYTHONPATH"]}
    arguments = forking.wait_for_a_fork(listener)
    os.environ.update(kept)
    if arguments[0] == "python":
        exec(arguments[1], {})
    elif arguments[0] == "script":
        # It read the place of the hub's cache before the fork.
        reload(huggingface_hub.constants)
        importing.run_script(arguments[1:])
    else:
        run(arguments)


if sys.argv[1:2] == ["warm"]:
    run_each_in_a_fork(socket.socket(fileno=int(sys.argv[2])))
else:
    run(sys.argv[1:])
