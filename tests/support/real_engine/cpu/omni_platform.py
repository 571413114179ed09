"""The platform as vLLM-Omni sees it. vLLM settles its own before vLLM-Omni can be imported."""

import torch
from vllm_omni.platforms.interface import OmniPlatform, OmniPlatformEnum

from tests.support.real_engine.cpu.platform import MEMORY_BYTES, TorchOnlyPlatform, always


class TorchOnlyOmniPlatform(TorchOnlyPlatform, OmniPlatform):
    _omni_enum = OmniPlatformEnum.UNSPECIFIED

    get_omni_ar_worker_cls = always(f"{__package__}.workers.SpeakingWorker")
    get_omni_generation_worker_cls = always(f"{__package__}.workers.DecodingWorker")
    get_diffusion_attn_backend_cls = always(f"{__package__}.attention.TorchDiffusionAttention")
    get_torch_device = always(torch.device("cpu"))
    get_device_count = always(1)
    get_free_memory = always(MEMORY_BYTES)
    get_device_memory = always((MEMORY_BYTES, MEMORY_BYTES))
    get_device_version = synchronize = always(None)
    supports_torch_inductor = always(False)
