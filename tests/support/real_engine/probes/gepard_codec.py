"""Restores a toy codec through vLLM-Omni's wrapper for Gepard, and writes what happened as JSON.

python gepard_codec.py REPORT, with HF_HUB_CACHE naming an empty folder. Nothing leaves the process.
"""

import json
import socket
import sys
from contextlib import suppress
from pathlib import Path

import aiohttp
import fsspec
import torch
from fsspec.implementations.http import HTTPFileSystem

from tests.support.real_engine.toys.gepard_codec import publish_toy

FRAMES = 31
FIRST_CHUNK_FRAMES = 10
OTHER_URL = "https://example.invalid/other.bin"
fetches = []


def refuse_sockets(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        refuse(arguments[0])
    if event in ("socket.connect", "socket.sendto") and arguments[0].family != socket.AF_UNIX:
        refuse(arguments[1])


async def refuse_request(session, method, url, **options):
    refuse(url)


def refuse(place):
    fetches.append(str(place))
    raise ConnectionRefusedError(f"This test has no network: {place}")


def take_fetches():
    taken = sorted(set(fetches))
    fetches.clear()
    return taken


def stock_samples(toy, frames):
    """What NeMo itself makes of these frames, each group of four codes packed into one token."""
    tokens = (frames.view(FRAMES, 8, 4) * torch.tensor([1, 8, 56, 336])).sum(-1)
    audio, _ = toy.decode(tokens=tokens.T[None], tokens_len=torch.tensor([FRAMES]))
    return audio.flatten()


def observe():
    from vllm_omni.model_executor.models.gepard.gepard_talker import GepardConfig, NanoCodec

    config = GepardConfig()
    codec = NanoCodec(config.codec_id, config.codec_sample_rate)
    frames = torch.stack([torch.randint(top, (FRAMES,)) for top in config.audio_head_levels], 1)
    report = {"codec_id": config.codec_id}

    # The engine imports NeMo and loads the codec in the middle of a forward pass.
    with torch.inference_mode():
        toy = publish_toy(config.codec_id)
        codec.load(torch.device("cpu"))
        chunks = [
            codec.decode_stream(frames[:FIRST_CHUNK_FRAMES], start_idx=0),
            codec.decode_stream(frames, start_idx=FIRST_CHUNK_FRAMES, is_final=True),
        ]
        report["chunks"] = [chunk.tolist() for chunk in chunks]
        report["stock_samples"] = stock_samples(toy, frames).tolist()
    report["fetches"] = take_fetches()

    with suppress(FileNotFoundError), fsspec.open(OTHER_URL):
        pass
    report["other_url"] = {"asked": OTHER_URL, "fetches": take_fetches()}

    fsspec.register_implementation("https", HTTPFileSystem, clobber=True)
    with suppress(FileNotFoundError):
        codec.load(torch.device("cpu"))
    report["fetches_left_alone"] = take_fetches()
    return report


if __name__ == "__main__":
    sys.addaudithook(refuse_sockets)
    aiohttp.ClientSession._request = refuse_request
    torch.manual_seed(0)
    Path(sys.argv[1]).write_text(json.dumps(observe()))
