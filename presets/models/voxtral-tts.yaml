id: voxtral-tts
title: Voxtral TTS
about: Twenty ready-made voices in nine languages.
hub_id: mistralai/Voxtral-4B-TTS-2603
licence:
  name: CC BY-NC 4.0
  url: https://huggingface.co/mistralai/Voxtral-4B-TTS-2603
  note: For non-commercial use, with credit.
rate_hz: 24000
streams: true
parallel: 32
languages: [en, fr, es, de, it, pt, nl, hi, ar]
segment_length: 400
longest_request: 1000
samples_per_token: 1920
max_tokens: 2048
reference: {shortest_s: 1, longest_s: 30}
# Its makers advise spelling numbers out.
reading: {spell: true}
voices:
  - {name: neutral_female, label: Neutral female, language: en}
  - {name: neutral_male, label: Neutral male, language: en}
  - {name: casual_female, label: Casual female, language: en}
  - {name: casual_male, label: Casual male, language: en}
  - {name: cheerful_female, label: Cheerful female, language: en}
  - {name: fr_female, label: Female, language: fr}
  - {name: fr_male, label: Male, language: fr}
  - {name: es_female, label: Female, language: es}
  - {name: es_male, label: Male, language: es}
  - {name: de_female, label: Female, language: de}
  - {name: de_male, label: Male, language: de}
  - {name: it_female, label: Female, language: it}
  - {name: it_male, label: Male, language: it}
  - {name: pt_female, label: Female, language: pt}
  - {name: pt_male, label: Male, language: pt}
  - {name: nl_female, label: Female, language: nl}
  - {name: nl_male, label: Male, language: nl}
  - {name: hi_female, label: Female, language: hi}
  - {name: hi_male, label: Male, language: hi}
  - {name: ar_male, label: Male, language: ar}
samples_voices: true
examples:
  - title: Welcome aboard
    text: Good evening, and welcome aboard. We will be following the coast for most of tonight's journey.
    settings: {voice: neutral_female}
  - title: Voice message
    text: Hey, it's me. I'm running a bit late, so go ahead and order without me, okay?
    settings: {voice: casual_male}
  - title: En français
    text: Bonjour à tous ! Aujourd'hui, nous allons préparer une tarte aux pommes.
    settings: {voice: fr_female}
launch:
  deploy_config: voxtral_tts.yaml
  budget_gib: 16
  least_gib: 13.8
  lowest_capability: 8.0
  download_gib: 8
  stages:
    - {part: 0.88, cache_gib: 4}
    - {part: 0.12}
  # Given a hub id, the engine asks the hub what kind of checkpoint it is, and fails when offline.
  layout:
    folder_name: voxtral_tts
    files: [params.json, tekken.json]
  modes:
    preset voice: {voice: neutral_female}
    clone: {ref_audio: piper-lj}
