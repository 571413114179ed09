-- The finished takes of the showcase. `stamp` is a digest of what was asked of which weights, and
-- `engine` the identity of the engine that spoke.
CREATE TABLE showcase (
    stamp TEXT PRIMARY KEY,
    take_id TEXT NOT NULL REFERENCES takes ON DELETE CASCADE,
    engine TEXT NOT NULL
) WITHOUT ROWID;
