"""Restores a toy codec through vLLM-Omni's wrapper for Gepard, and writes what happened as JSON.

python gepard_codec.py REPORT, with HF_HUB_CACHE naming an empty folder. Nothing leaves the process.
"""

import json
import os
import socket
import sys
import tarfile
from contextlib import suppress
from pathlib import Path

import aiohttp
import fsspec
import torch
from fsspec.implementations.http import HTTPFileSystem
from omegaconf import OmegaConf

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


def part(name, package="modules.audio_codec_modules", **settings):
    return {"_target_": f"nemo.collections.tts.{package}.{name}", **settings}


def toy_config():
    """The real codec's classes, rates and levels, with few channels and no training-only parts."""
    blocks = {"resblock_kernel_sizes": [3], "resblock_dilation_sizes": [1]}
    return {
        "target": "nemo.collections.tts.models.audio_codec.AudioCodecModel",
        "sample_rate": 22050,
        "samples_per_frame": 1024,
        "commit_loss_scale": 0.0,
        "loss_resolutions": [[32, 8, 32]],
        "mel_loss_dims": [5],
        "audio_encoder": part(
            "HiFiGANEncoder",
            down_sample_rates=[2, 2, 4, 8, 8],
            encoded_dim=32,
            base_channels=1,
            pad_mode="replicate",
            **blocks,
        ),
        "vector_quantizer": part(
            "GroupFiniteScalarQuantizer", num_groups=8, num_levels_per_group=[8, 7, 6, 6]
        ),
        "audio_decoder": part(
            "CausalHiFiGANDecoder",
            up_sample_rates=[8, 8, 4, 2, 2],
            input_dim=32,
            base_channels=96,
            activation="half_snake",
            output_activation="clamp",
            **blocks,
        ),
        "discriminator": part(
            "Discriminator",
            discriminators=[
                part(
                    "MultiResolutionDiscriminatorSTFT",
                    resolutions=[[32, 8, 32]],
                    stft_bands=[[0.0, 1.0]],
                )
            ],
        ),
        "generator_loss": part("GeneratorSquaredLoss", "losses.audio_codec_loss"),
        "discriminator_loss": part("DiscriminatorSquaredLoss", "losses.audio_codec_loss"),
    }


def publish_toy(codec_id):
    """Put a toy in the hub's cache, with the two parts that make the real one fetch. Returns it."""
    from nemo.collections.tts.models import AudioCodecModel

    toy = AudioCodecModel(OmegaConf.create(toy_config())).eval()
    config = toy_config() | {"use_scl_loss": True}
    config["discriminator"]["discriminators"].append(part("SLMDiscriminator"))
    OmegaConf.save(config, "model_config.yaml")
    torch.save(toy.state_dict(), "model_weights.ckpt")

    owner, name = codec_id.split("/")
    repository, commit = Path(os.environ["HF_HUB_CACHE"], f"models--{owner}--{name}"), "0" * 40
    (repository / "snapshots" / commit).mkdir(parents=True)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(commit)
    with tarfile.open(repository / "snapshots" / commit / f"{name}.nemo", "w") as archive:
        archive.add("./model_config.yaml")
        archive.add("./model_weights.ckpt")
    return toy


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
