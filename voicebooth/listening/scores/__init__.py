"""Scoring systems by models, so that listeners are troubled only with what is close."""
