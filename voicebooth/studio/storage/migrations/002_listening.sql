-- `link` is the listeners' secret. `problem` is why making the clips last stopped short.
CREATE TABLE listening_tests (
    id TEXT PRIMARY KEY,
    link TEXT NOT NULL UNIQUE,
    created_at REAL NOT NULL,
    status TEXT NOT NULL,
    seed INTEGER NOT NULL,
    problem TEXT,
    plan TEXT NOT NULL
);

-- `number` names the clip's file. A clip with neither a duration nor an error is still to be made.
-- `setbacks` keeps what was wrong with earlier attempts, for the report.
CREATE TABLE listening_clips (
    test_id TEXT NOT NULL REFERENCES listening_tests ON DELETE CASCADE,
    number INTEGER NOT NULL,
    item TEXT NOT NULL,
    system TEXT NOT NULL,
    duration_s REAL,
    error TEXT,
    doubts TEXT NOT NULL DEFAULT '[]',
    setbacks TEXT NOT NULL DEFAULT '[]',
    PRIMARY KEY (test_id, number),
    UNIQUE (test_id, item, system)
) WITHOUT ROWID;

-- `number` decides what the listener is given. A preview has none, and never counts.
CREATE TABLE listening_listeners (
    token TEXT PRIMARY KEY,
    test_id TEXT NOT NULL REFERENCES listening_tests ON DELETE CASCADE,
    number INTEGER,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL,
    joined_at REAL NOT NULL,
    UNIQUE (test_id, number)
);

-- `versions` are the systems in the order shown, `tokens` how the browser asks for them (the last
-- is the open reference's), and `scores` the answer, which is written once.
CREATE TABLE listening_trials (
    listener TEXT NOT NULL REFERENCES listening_listeners ON DELETE CASCADE,
    position INTEGER NOT NULL,
    kind TEXT NOT NULL,
    item TEXT NOT NULL,
    versions TEXT NOT NULL,
    tokens TEXT NOT NULL,
    scores TEXT,
    rated_at REAL,
    PRIMARY KEY (listener, position)
) WITHOUT ROWID;
