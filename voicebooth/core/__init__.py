"""What every part shares: settings, errors, audio and who is asking."""
