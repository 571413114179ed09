"""The database, and the disk that it and the audio lie on."""
