"""Paged attention in plain torch. It reads the scheduler's real block tables."""

from itertools import pairwise

import torch
from torch.nn.functional import scaled_dot_product_attention
from vllm.v1.attention.backend import AttentionBackend, AttentionImpl, AttentionMetadataBuilder
from vllm_omni.diffusion.attention.backends.sdpa import SDPABackend, SDPAImpl


class Builder(AttentionMetadataBuilder):
    def __init__(self, *arguments):
        super().__init__(*arguments)

    def build(self, common_prefix_len, common_attn_metadata, fast_build=False):
        return common_attn_metadata


class Impl(AttentionImpl):
    def __init__(self, num_heads, head_size, scale, *_, **__):
        self.scale = scale

    def forward(self, layer, query, key, value, kv_cache, batch, output, **_):
        if batch is None:
            return output.zero_()
        # By block, head and place in the block. A key and its value lie side by side.
        block_size = kv_cache.shape[2]
        for row, (start, end) in enumerate(pairwise(batch.query_start_loc.tolist())):
            length = int(batch.seq_lens[row])
            places = torch.arange(length)
            new = places[length - (end - start) :]
            blocks = batch.block_table_tensor[row].long()
            pairs = torch.cat([key[start:end], value[start:end]], -1)
            kv_cache[blocks[new // block_size], :, new % block_size] = pairs
            held = kv_cache[blocks[places // block_size], :, places % block_size]
            output[start:end] = scaled_dot_product_attention(
                query[start:end].transpose(0, 1),
                *held.transpose(0, 1).chunk(2, -1),
                attn_mask=places <= new[:, None],
                scale=self.scale,
                enable_gqa=True,
            ).transpose(0, 1)
        return output


class TorchAttention(AttentionBackend):
    supported_dtypes = (torch.float32,)
    get_name = staticmethod(lambda: "CUSTOM")
    get_impl_cls = staticmethod(lambda: Impl)
    get_builder_cls = staticmethod(lambda: Builder)


class DiffusionImpl(SDPAImpl):
    forward = SDPAImpl.forward_cuda


class TorchDiffusionAttention(SDPABackend):
    """vLLM-Omni's own, which is plain torch already and only refuses an unknown platform."""

    get_impl_cls = staticmethod(lambda: DiffusionImpl)
