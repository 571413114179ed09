-- Those that were added while Voicebooth ran. `source` is MODEL:PATH_OR_URL, as for --checkpoint.
CREATE TABLE checkpoints (name TEXT PRIMARY KEY, source TEXT NOT NULL) WITHOUT ROWID;
