"""Each model at a toy's size, with random weights. It makes noise, and never the model's sound.

A module here, which the model's file in tests/models/ names as its `toy`, has:

    write(model, folder)    puts the checkpoint's small files there, before the server starts
    load(stage)             gives one stage's network its weights
    stop_head(stage)        for the first stage: the module that gives its hidden states, the
                            weights of the head that reads them, and the row that means "stop"

Tests import this module too, so it imports nothing of the engine's.
"""

# Random weights cannot tell where a text ends, so the seed says how long a reading is.
RUNS_ON = 2**40
STOPS_AT_ONCE = 2**41


def tokens_spoken(seed):
    """How many tokens of audio a toy makes before its stop token."""
    return {RUNS_ON: 10**6, STOPS_AT_ONCE: 0}.get(seed, 8 + seed % 24)
