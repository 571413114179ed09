# Needs no GPU. The Piper voices are downloaded on first use.
title: Which Piper voice sounds more natural?
method: cmos
question: naturalness
sentences: everyday
systems:
  - name: LJ Speech
    model: piper
    settings: {voice: en_US-ljspeech-medium}
  - name: John
    model: piper
    settings: {voice: en_US-john-medium}
