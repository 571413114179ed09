"""The platform as vLLM sees it. Its own for CPUs needs kernels that the wheel for GPUs lacks."""

from vllm.platforms.interface import Platform, PlatformEnum

# What the engine is told when it shares a device out among its stages.
MEMORY_BYTES = 2**36


def always(value):
    return classmethod(lambda *_, **__: value)


class TorchOnlyPlatform(Platform):
    """On a platform that is out of its tree, vLLM runs each layer's plain torch code."""

    _enum = PlatformEnum.OOT
    device_name = device_type = "cpu"
    dispatch_key = "CPU"
    dist_backend = "gloo"
    device_control_env_var = "TORCH_ONLY_VISIBLE_DEVICES"

    get_attn_backend_cls = always(f"{__package__}.attention.TorchAttention")
    get_device_name = always("cpu")
    get_device_total_memory = always(MEMORY_BYTES)
    get_current_memory_usage = always(0)
    set_device = manual_seed_all = import_kernels = always(None)
    is_pin_memory_available = always(False)
