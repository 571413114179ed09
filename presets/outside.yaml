id: outside
title: Outside server
about: A speech server that answers as OpenAI's does, under the name that its owner gave it.
hub_id: ""
outside: true
licence:
  name: The outside server's own terms
  url: ""
  note: Voicebooth does not know which model speaks there, or on what terms.
# No server is likely to send more, so none loses its highs.
rate_hz: 48000
streams: true
parallel: 2
# No language is refused. These are the ones that `reading: spell` chooses from.
languages: [en, zh, es, ja, ar]
segment_length: 400
longest_request: 800
reference: {shortest_s: 1, longest_s: 30}
examples: []
