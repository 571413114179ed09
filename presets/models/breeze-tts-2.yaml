id: breeze-tts-2
title: Breeze-TTS-2
about: Describe a voice in words, clone one from a clip, or direct a cloned voice. English and Chinese.
hub_id: BreezeBlue/Breeze-TTS-2
licence:
  name: Non-commercial
  url: https://huggingface.co/BreezeBlue/Breeze-TTS-2
  note: The weights, and what they say, are for non-commercial use.
rate_hz: 24000
streams: true
parallel: 2
languages: [en, zh]
segment_length: 350
longest_request: 700
samples_per_token: 1920
max_tokens: 1500
reference: {shortest_s: 1, longest_s: 30}
vocal_events: ["(laugh)", "(sigh)", "(cough)", "(clears throat)", "[笑]", "[叹气]", "[咳嗽]", "[清嗓子]"]
reading:
  # The server hands the text to the tokenizer as it is, which could take these for its own tokens.
  replace: {'<++\|?(/?[A-Za-z]\w{0,40})\|?>++': ' \1 '}
examples:
  - title: Late-night radio
    text: It's just past midnight, and the rain has finally stopped. (sigh) Stay with me a little longer.
    settings:
      instructions: A warm, low, middle-aged man's voice, close to the microphone, slow and relaxed.
  - title: 讲故事
    text: 很久很久以前，山脚下住着一只爱唱歌的小狐狸。[笑] 可是它总是跑调。
    settings:
      instructions: 一位温柔的年轻女性，正在给孩子讲睡前故事，语速稍慢。
  - title: Clone a voice
    text: This sentence was never recorded. A few seconds of speech were all that it took.
    settings:
      ref_audio: piper-lj
  - title: Direct a clone
    text: You will not believe what I just found in the attic! (laugh) Come and look!
    settings:
      ref_audio: piper-john
      instructions: Breathless with excitement, speaking quickly.
  - title: A dialogue
    text: |-
      [voice piper-john] Did you remember to lock the door?
      [voice piper-lj] [emotion nervous] I thought that you had the keys.
      [voice piper-john] [emotion "weary, trying to stay calm"] (sigh) Then we have a small problem.
    settings:
      ref_audio: piper-lj
launch:
  deploy_config: breeze_tts_2.yaml
  budget_gib: 11
  least_gib: 9.6
  lowest_capability: 8.0
  download_gib: 8
  stages:
    # A guided request takes two sequences.
    - {part: 0.8, cache_gib: 0.5, always: {max_num_seqs: 2}}
    - {part: 0.2}
  with_room:
    parallel: 4
    budget_gib: 13
    least_gib: 11.3
    stages:
      - part: 0.8
        always:
          max_num_seqs: 4
          # Twice the stock cache. Four sequences need it on a second try too.
          kv_cache_memory_bytes: 1073741824
          # The stock sizes, and 4. Without it, a step of three or four is padded to 32.
          compilation_config: {cudagraph_capture_sizes: [1, 2, 4, 32, 64, 128, 256]}
      - {part: 0.2, always: {max_num_seqs: 4}}
  modes:
    design: {instructions: "A calm, clear voice."}
    clone: {ref_audio: piper-lj}
    direct: {ref_audio: piper-lj, instructions: Cheerful and brisk.}
