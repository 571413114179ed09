"""The files of IndexTTS's hub repositories, empty, for a folder or for the hub's cache.

They are listed apart from `presets/` on purpose: a wrong preset must fail a test.
"""

from fnmatch import fnmatch

from tests.support.hub_cache import keep, touch

BPE_FILE = "bpe.model"
TIKTOKEN_FILE = "multilingual_zh_ja_yue_char_del.tiktoken"
EMOTION_MODEL = "qwen0.6bemo4-merge"
_IN_BOTH = ("config.yaml", "gpt.pth", "s2mel.pth", "feat1.pt", "feat2.pt", "wav2vec2bert_stats.pt")
# Neither has a config.json of its own, nor CAMPPlus.
MAKERS_FILES = {
    "indextts-2": (*_IN_BOTH, f"{EMOTION_MODEL}/config.json", BPE_FILE),
    "indextts-2.5": (*_IN_BOTH, f"{EMOTION_MODEL}/config.json", TIKTOKEN_FILE, "codec.pth"),
}
OTHER_REPOSITORIES = {
    "facebook/w2v-bert-2.0": ("config.json", "preprocessor_config.json", "model.safetensors"),
    "amphion/MaskGCT": ("semantic_codec/model.safetensors",),
    "funasr/campplus": ("campplus_cn_common.bin",),
    "nvidia/bigvgan_v2_22khz_80band_256x": ("config.json", "bigvgan_generator.pt"),
}


def write_indextts_files(model_id, folder):
    return touch(folder, MAKERS_FILES[model_id])


def download(entry, cache):
    """Leave in `cache` what Voicebooth's download of `entry` would, and no more."""
    if not entry.weights.startswith("/"):
        keep(cache, entry.weights, MAKERS_FILES[entry.model])
    for repository, patterns in entry.launch.also_fetches.items():
        names = OTHER_REPOSITORIES[repository]
        keep(cache, repository, [n for n in names if any(fnmatch(n, one) for one in patterns)])
