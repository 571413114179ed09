id: indextts-2
title: IndexTTS2
about: Clone a voice from a clip, then choose how it feels. English and Chinese.
hub_id: IndexTeam/IndexTTS-2
licence:
  name: bilibili model licence
  url: https://huggingface.co/IndexTeam/IndexTTS-2
  note: Use comes with conditions, and it loads MaskGCT, whose weights are for non-commercial use.
rate_hz: 22050
streams: false
parallel: 4
languages: [en, zh]
segment_length: 220
longest_request: 360
samples_per_token: 441
max_tokens: 1815
reference: {shortest_s: 1, longest_s: 15}
reading:
  spell: true
  pinyin: true
  simplified: true
  # The server maps no punctuation for this model, and an unknown token is heard as a noise.
  vocabulary: \p{Han}A-Za-z1-5,.!?'\-
examples:
  - title: Good news
    text: They said yes! We open on Friday, and every single table is already booked.
    settings: {ref_audio: piper-lj, emotion: excited}
  - title: As recorded
    text: Take the second turning on the left, and you will see the library straight ahead.
    settings: {ref_audio: piper-john}
  - title: Borrowed feeling
    text: Is that really you? I almost didn't recognise you with that hat on.
    settings: {ref_audio: piper-john, emo_audio: piper-cori}
  - title: Described feeling
    text: Did you hear that? I think there is somebody downstairs.
    settings: {ref_audio: piper-cori, emo_text: "Frightened, and trying not to be heard."}
  - title: A dialogue
    text: |-
      [voice piper-john] Did you remember to lock the door?
      [voice piper-lj] [emotion afraid 0.4] I thought that you had the keys.
      [voice piper-john] [emotion "weary, trying to stay calm"] Then we have a small problem.
    settings: {ref_audio: piper-lj}
launch:
  deploy_config: indextts2.yaml
  budget_gib: 12
  least_gib: 6
  lowest_capability: 8.0
  download_gib: 9
  stages:
    - part: 0.6
      cache_gib: 1.5
      always:
        # The model raises on a split prefill, which the stock config allows past 512 tokens.
        enable_chunked_prefill: false
        max_num_batched_tokens: 2560
        # As 2.5 has. On a B200 vLLM would choose FlashInfer, which needs nvcc.
        attention_backend: TRITON_ATTN
        # The model's own folder. The stock `gpt2` is never loaded, yet offline it must be cached.
        tokenizer_subdir: ""
    - part: 0.4
      always:
        # The stage dies of a shape mismatch when it is given two requests at once.
        max_num_seqs: 1
        # As its makers and 2.5 decode. The stock config has 12.
        hf_overrides: {diffusion_steps: 25}
        tokenizer_subdir: ""
  attached_parallel: 1
  also_fetches:
    facebook/w2v-bert-2.0: ["*.json", model.safetensors]
    amphion/MaskGCT: [semantic_codec/model.safetensors]
    funasr/campplus: [campplus_cn_common.bin]
    nvidia/bigvgan_v2_22khz_80band_256x: [config.json, bigvgan_generator.pt]
  layout:
    folder_name: indextts2
    files: [gpt.pth, s2mel.pth, bpe.model,
            wav2vec2bert_stats.pt, feat1.pt, feat2.pt, qwen0.6bemo4-merge]
    subfolders: [checkpoints]
    # The last place in which the engine looks, so a checkpoint's own copy wins.
    borrows: {campplus: funasr/campplus}
  modes:
    clone: {ref_audio: piper-lj}
    emotion from a clip: {ref_audio: piper-lj, emo_audio: piper-john}
    emotion from a vector: {ref_audio: piper-lj, emotion: happy}
    emotion from a description: {ref_audio: piper-lj, emo_text: Delighted.}
