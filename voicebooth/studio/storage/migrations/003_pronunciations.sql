-- Words are compared exactly, so that Polish and polish can each have an entry.
-- `created_at` is when the entry was last added or replaced.
CREATE TABLE pronunciations (
    person TEXT NOT NULL,
    word TEXT NOT NULL,
    say TEXT NOT NULL,
    created_at REAL NOT NULL,
    PRIMARY KEY (person, word)
) WITHOUT ROWID;
