id: gepard
title: Gepard
about: A small, very fast English model. It picks its own voice, which may change between segments.
hub_id: nineninesix/gepard-1.0
licence:
  name: Apache-2.0
  url: https://huggingface.co/nineninesix/gepard-1.0
  note: Its codec is under the NVIDIA Open Model License.
rate_hz: 22050
streams: true
parallel: 4
languages: [en]
segment_length: 300
longest_request: 450
samples_per_token: 1024
max_tokens: 1000
reading:
  # The server hands the text to the tokenizer as it is, which could take these for its own tokens.
  replace: {'<++\|?(/?[A-Za-z]\w{0,40})\|?>++': ' \1 '}
examples:
  - title: Front desk
    text: Thanks for calling. I have found your booking, and I can move it to Thursday if that suits you.
  - title: Weather
    text: Expect a bright, cold morning, with cloud building from the west and a little rain by the evening.
launch:
  deploy_config: gepard.yaml
  budget_gib: 4
  least_gib: 3
  lowest_capability: 8.0
  download_gib: 2
  stages:
    - {part: 1, cache_gib: 1}
  environment:
    # Chunks of one second instead of four.
    VLLM_GEPARD_CHUNK_FRAMES: "21"
    # The codec looks this far back. With the stock 8, each chunk would begin with a seam.
    VLLM_GEPARD_LOOKBACK_FRAMES: "25"
  also_fetches:
    nvidia/nemo-nano-codec-22khz-1.89kbps-21.5fps: ["*.nemo"]
  modes:
    plain: {}
