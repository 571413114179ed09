"""One run of vLLM-Omni's own `vllm serve`, over a toy checkpoint."""

import argparse
import asyncio
import multiprocessing
import os
import sys
from functools import partial
from pathlib import Path

from huggingface_hub.constants import HF_HUB_CACHE
from vllm.entrypoints.cli.main import main
from vllm.model_executor.models import registry
from vllm_omni.engine import stage_engine_core_proc_manager, stage_runtime
from vllm_omni.engine.orchestrator import Orchestrator
from vllm_omni.entrypoints import async_omni_base

from tests.support.hub_cache import keep
from tests.support.real_engine import record
from tests.support.real_engine.cpu import for_the_cpu
from tests.support.real_engine.toys import loading
from tests.support.served_models import MODELS, model_id_for

_IDLE_POLL_S = 0.03


def serve(arguments):
    parser = argparse.ArgumentParser(prog="vllm", allow_abbrev=False)
    parser.add_argument("command", choices=["serve"])
    parser.add_argument("weights", type=Path)
    parser.add_argument("--deploy-config")
    options, _ = parser.parse_known_args(arguments)
    model = MODELS[model_id_for(str(options.weights), options.deploy_config)]

    folder = Path(os.environ["REAL_ENGINE_DIR"])
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    os.environ["SPEAKER_SAMPLES_DIR"] = str(folder / "speakers")
    Path("pid").write_text(str(os.getpid()))

    weights = options.weights
    checkpoint = weights if weights.is_absolute() else keep(Path(HF_HUB_CACHE), str(weights))
    loading.choose(model).write(model, checkpoint)
    record.install()
    _change_settings_for_the_cpu()
    _spare_imports()
    _rest_when_idle()
    sys.argv = ["vllm", *arguments]
    main()


def _change_settings_for_the_cpu():
    build = stage_runtime.build_vllm_config

    def build_for_the_cpu(*arguments, engine_args_dict, **options):
        return build(*arguments, engine_args_dict=for_the_cpu(engine_args_dict), **options)

    stage_runtime.build_vllm_config = build_for_the_cpu


def _spare_imports():
    """A new Python for each stage, and for each look at a model's class, would take a minute."""
    stage_engine_core_proc_manager.get_mp_context = lambda: multiprocessing.get_context("fork")
    registry._run_in_subprocess = lambda inspect: inspect()


def _rest_when_idle():
    """An engine polls every millisecond, and five idle ones would fill a core."""
    async_omni_base._FINAL_OUTPUT_IDLE_SLEEP_S = _IDLE_POLL_S
    orchestrate = Orchestrator._orchestration_loop

    async def poll_after_a_rest(orchestrator, poll, *arguments, **options):
        if not orchestrator.request_states:
            await asyncio.sleep(_IDLE_POLL_S)
        return await poll(*arguments, **options)

    def orchestrate_with_rests(orchestrator):
        for pool in orchestrator.stage_pools:
            pool.poll_llm_raw_output = partial(
                poll_after_a_rest, orchestrator, pool.poll_llm_raw_output
            )
        return orchestrate(orchestrator)

    Orchestrator._orchestration_loop = orchestrate_with_rests
