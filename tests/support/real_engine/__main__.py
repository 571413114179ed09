"""Runs one `vllm` command line, or with `fork JOBS`, several that share one slow import."""

import argparse
import contextlib
import json
import os
import sys
import tempfile
from pathlib import Path

os.environ.update(HF_HUB_OFFLINE="1", VLLM_NO_USAGE_STATS="1", CUDA_VISIBLE_DEVICES="")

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
        os.environ["SPEAKER_SAMPLES_DIR"] = str(folder / "speakers")
        # From here the hub id is also the path of a local folder, so nothing is downloaded.
        os.chdir(folder)
        model_files.write(model_id, Path(options.model))
        stages.install(MODELS[model_id])
        sys.argv = ["vllm", *arguments]
        vllm_main()


def fork(jobs):
    """Start each job, a dict of `arguments` and `env`; its log and pid go in its folder."""
    import vllm_omni.entrypoints.cli.serve
    import vllm_omni.entrypoints.openai.api_server  # noqa: F401

    for job in jobs:
        folder = Path(job["env"]["REAL_ENGINE_DIR"])
        if os.fork() == 0:
            (folder / "pid").write_text(str(os.getpid()))
            with (folder / "log").open("w") as log:
                os.dup2(log.fileno(), sys.stdout.fileno())
                os.dup2(log.fileno(), sys.stderr.fileno())
            os.environ.update(job["env"])
            return run(job["arguments"])
    for _ in jobs:
        os.wait()
    return None


if sys.argv[1:2] == ["fork"]:
    fork(json.loads(sys.argv[2]))
else:
    run(sys.argv[1:])
