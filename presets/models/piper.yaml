id: piper
title: Piper
about: The built-in voice. It runs on this machine's processor and needs no GPU.
hub_id: rhasspy/piper-voices
licence:
  name: GPL-3.0-or-later
  url: https://github.com/OHF-Voice/piper1-gpl
  note: Each voice has terms of its own, in its model card.
rate_hz: 22050
streams: true
parallel: 1
languages: [en]
segment_length: 250
longest_request: 400
reading:
  spell: true
  phonemes: true
  replace:
    # Its phonemiser joins the words on either side of an ellipsis, or of a Chinese mark.
    '^(["''“‘«(]*)(?:…|\.\.\.)[.…]* ?': '\1'
    ' ?[,;:.]?(?:…|\.\.\.)[.…]*+(?=["''”’»)]*+(?:$| ["''“‘«(]?(?!I\b)\p{Lu}))': '.'
    ' ?[,;:]? ?(?:…|\.\.\.)[.…]*+(?=["''”’»)]*+[!?,;:])': ''
    ' ?[,;:.]? ?(?:…|\.\.\.)[.…]*+ ?': ', '
    '(?<=\p{Latin})[，、；：] ?': ', '
    '(?<=\p{Latin})。 ?': '. '
    # It says "dot" or "colon" for a mark with no space after it, and passes over typed dashes.
    '(?<=\p{Ll}{2}[.!?])(?=\p{Lu}\p{Ll})|(?<=\p{Latin}[,;:])(?=\p{Latin})': ' '
    '(?<=\w) (?:- |-{2,} ?)|(?<=\w)-{2,} ?': ' — '
voices:
  - {name: en_US-ljspeech-medium, label: "LJ, American", language: en}
  - {name: en_US-john-medium, label: "John, American", language: en}
  - {name: en_GB-cori-high, label: "Cori, British (slower to make)", language: en}
examples:
  - title: Hello
    text: Hello, and welcome. This voice is made right here, and you hear it while the rest is still being spoken.
    settings: {voice: en_US-ljspeech-medium}
  - title: A story
    text: The lighthouse keeper climbed the stairs for the last time. [pause 1s] Far out at sea, one small light was still burning.
    settings: {voice: en_US-john-medium, speed: 0.9}
  - title: A dialogue
    text: |-
      [voice en_US-john-medium] Did you remember to lock the door?
      [voice en_US-ljspeech-medium] I thought that you had the keys.
      [voice en_US-john-medium] Ah. [pause 0.8s] Then we have a small problem.
    settings: {voice: en_US-john-medium}
