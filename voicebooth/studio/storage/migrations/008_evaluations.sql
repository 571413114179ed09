-- One that was begun on the page has its `plan`, and lies in evaluations/ID. One that a command made
-- has the `folder` that the user chose. `problem` is why it last stopped short.
CREATE TABLE evaluations (
    id TEXT PRIMARY KEY,
    created_at REAL NOT NULL,
    title TEXT NOT NULL,
    problem TEXT,
    folder TEXT UNIQUE,
    plan TEXT
);
