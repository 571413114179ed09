title: Voicebooth
short_description: Hear, clone, direct and compare open speech models
emoji: 🎙️
colorFrom: red
colorTo: yellow
sdk: docker
app_port: 7860
startup_duration_timeout: 1h
suggested_hardware: l4x1
license: apache-2.0
models:
  - BreezeBlue/Breeze-TTS-2
  - IndexTeam/IndexTTS-2
  - IndexTeam/IndexTTS-2.5
  - mistralai/Voxtral-4B-TTS-2603
  - nineninesix/gepard-1.0
  - rhasspy/piper-voices
