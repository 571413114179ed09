id: indextts-2.5
title: IndexTTS 2.5
about: Clone a voice from a clip, then choose how it feels and how fast it goes. Five languages.
hub_id: IndexTeam/IndexTTS-2.5
licence:
  name: bilibili model licence
  url: https://huggingface.co/IndexTeam/IndexTTS-2.5
  note: Use comes with conditions. Read them before you ship anything.
rate_hz: 22050
streams: false
parallel: 4
languages: [en, zh, ja, es, ar]
segment_length: 220
longest_request: 360
samples_per_token: 882
max_tokens: 1815
reference: {shortest_s: 1, longest_s: 15}
pronunciation_markup: true
# The server's normaliser ignores `lang`, and takes A4 for pinyin. It still maps the punctuation.
reading: {spell: true, pinyin: true, simplified: true}
shares_examples_of: indextts-2
examples:
  - title: En español, on 2.5
    text: ¡Qué alegría verte! Pasa, que la cena está casi lista.
    settings: {ref_audio: piper-lj, emotion: happy, speed: 1.1}
launch:
  deploy_config: indextts2_5.yaml
  budget_gib: 10
  least_gib: 6
  lowest_capability: 8.0
  download_gib: 8
  stages:
    # Scheduled ahead, a reading that is cut off ends in a placeholder, which kills the next stage.
    - {part: 0.7, cache_gib: 1.5, always: {async_scheduling: false}}
    # It would stretch all the readings of a batch alike, whatever the speed of each.
    - {part: 0.3, always: {max_num_seqs: 1}}
  also_fetches:
    facebook/w2v-bert-2.0: ["*.json", model.safetensors]
    funasr/campplus: [campplus_cn_common.bin]
    nvidia/bigvgan_v2_22khz_80band_256x: [config.json, bigvgan_generator.pt]
  layout:
    folder_name: indextts2_5
    files: [gpt.pth, s2mel.pth, codec.pth, multilingual_zh_ja_yue_char_del.tiktoken,
            wav2vec2bert_stats.pt, feat1.pt, feat2.pt, qwen0.6bemo4-merge]
    subfolders: [checkpoints]
    # The last place in which the engine looks, so a checkpoint's own copy wins.
    borrows: {campplus: funasr/campplus}
  modes:
    clone: {ref_audio: piper-lj}
    emotion from a clip: {ref_audio: piper-lj, emo_audio: piper-john}
    emotion from a vector: {ref_audio: piper-lj, emotion: happy}
    emotion from a description: {ref_audio: piper-lj, emo_text: Delighted.}
    speed: {ref_audio: piper-lj, speed: 1.2}
