"""A toy of Gepard's codec, as NeMo would find it in the hub's cache."""

import tarfile
from pathlib import Path

import torch
from huggingface_hub.constants import HF_HUB_CACHE
from omegaconf import OmegaConf

from tests.support.hub_cache import keep
from tests.support.real_engine.toys.parts import randomised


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
    randomised(toy.audio_decoder)
    config = toy_config() | {"use_scl_loss": True}
    config["discriminator"]["discriminators"].append(part("SLMDiscriminator"))
    OmegaConf.save(config, "model_config.yaml")
    torch.save(toy.state_dict(), "model_weights.ckpt")

    name = f"{codec_id.split('/')[1]}.nemo"
    with tarfile.open(keep(Path(HF_HUB_CACHE), codec_id) / name, "w") as archive:
        archive.add("./model_config.yaml")
        archive.add("./model_weights.ckpt")
    return toy
