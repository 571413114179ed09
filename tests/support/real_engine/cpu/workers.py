"""vLLM-Omni's workers and model runners, less what they ask of a GPU."""

import os

import torch

# It makes CUDA's streams and events do nothing.
import vllm.v1.worker.cpu.shm  # noqa: F401
from vllm.utils.torch_utils import set_random_seed
from vllm.v1.worker.block_table import BlockTable
from vllm.v1.worker.gpu_worker import init_worker_distributed_environment
from vllm.v1.worker.worker_base import CompilationTimes
from vllm_omni.worker.gpu_ar_model_runner import GPUARModelRunner
from vllm_omni.worker.gpu_ar_worker import GPUARWorker
from vllm_omni.worker.gpu_generation_model_runner import GPUGenerationModelRunner
from vllm_omni.worker.gpu_generation_worker import GPUGenerationWorker

from tests.support.real_engine.record import record
from tests.support.real_engine.toys import loading

torch.cuda.set_device = lambda _: None
# A Triton kernel. Our attention finds each token's slot itself.
BlockTable.compute_slot_mapping = lambda *_: None


class _Runner:
    def _init_device_properties(self):
        pass

    def _init_kv_zero_meta(self):
        pass


class _Worker:
    def init_device(self):
        self.device, self.use_v2_model_runner = torch.device("cpu"), False
        init_worker_distributed_environment(
            self.vllm_config, self.rank, self.distributed_init_method, self.local_rank, "gloo"
        )
        set_random_seed(self.model_config.seed)
        self.model_runner = self.model_runner_cls(self.vllm_config, self.device)

    def load_model(self, **_):
        record("stage", number=self.model_config.stage_id, pid=os.getpid())
        loading.load_toy(self.model_runner)

    def determine_available_memory(self):
        return self.cache_config.kv_cache_memory_bytes

    def compile_or_warm_up_model(self):
        return CompilationTimes(0, 0)


class SpeakingWorker(_Worker, GPUARWorker):
    class model_runner_cls(_Runner, GPUARModelRunner):
        pass


class DecodingWorker(_Worker, GPUGenerationWorker):
    class model_runner_cls(_Runner, GPUGenerationModelRunner):
        pass
