"""From typed text to the words that a model is sent."""
