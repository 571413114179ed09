# Each clip is its transcript as spoken by `voicebooth say --voice PIPER_VOICE`.
- id: piper-lj
  name: LJ (made with Piper)
  piper_voice: en_US-ljspeech-medium
  transcript: The morning train was nearly empty, so I took a seat by the window and watched the fields go by.
- id: piper-john
  name: John (made with Piper)
  piper_voice: en_US-john-medium
  transcript: We kept the old boat in a shed behind the house, and every spring we gave it a fresh coat of paint.
- id: piper-cori
  name: Cori (made with Piper)
  piper_voice: en_GB-cori-high
  transcript: What a wonderful surprise! I never thought that you would come all this way just to see us.
