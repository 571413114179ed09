-- A clip is a prepared reference. With a name it is a saved voice.
CREATE TABLE clips (
    id TEXT PRIMARY KEY,
    person TEXT NOT NULL,
    created_at REAL NOT NULL,
    name TEXT,
    name_key TEXT,
    shared INTEGER NOT NULL DEFAULT 0,
    label TEXT NOT NULL,
    transcript TEXT NOT NULL,
    recording_id TEXT,
    recording_s REAL NOT NULL,
    start_s REAL NOT NULL,
    duration_s REAL NOT NULL,
    cut INTEGER NOT NULL,
    notes TEXT NOT NULL,
    UNIQUE (person, name_key)
);

CREATE TABLE takes (
    id TEXT PRIMARY KEY,
    person TEXT NOT NULL,
    created_at REAL NOT NULL,
    engine TEXT NOT NULL,
    model TEXT NOT NULL,
    licence TEXT NOT NULL,
    rate_hz INTEGER NOT NULL,
    seed INTEGER,
    status TEXT NOT NULL,
    -- The process that last worked on it. A pid alone may since have been given to another.
    pid INTEGER NOT NULL,
    pid_started_at REAL NOT NULL,
    error TEXT,
    starred INTEGER NOT NULL DEFAULT 0,
    duration_s REAL NOT NULL DEFAULT 0,
    first_audio_ms REAL,
    working_s REAL NOT NULL DEFAULT 0,
    settings TEXT NOT NULL,
    warnings TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX takes_by_person ON takes (person, created_at DESC);
CREATE INDEX starred_takes ON takes (person, created_at DESC) WHERE starred;

-- The clips that a take needs in order to be resumed or remade.
CREATE TABLE take_clips (
    take_id TEXT NOT NULL REFERENCES takes ON DELETE CASCADE,
    clip_id TEXT NOT NULL,
    PRIMARY KEY (take_id, clip_id)
) WITHOUT ROWID;
CREATE INDEX take_clips_by_clip ON take_clips (clip_id);

-- `chosen` is the number of the version that is heard; NULL until one is finished.
CREATE TABLE segments (
    take_id TEXT NOT NULL REFERENCES takes ON DELETE CASCADE,
    position INTEGER NOT NULL,
    text TEXT NOT NULL,
    pause_before_ms INTEGER NOT NULL,
    pause_after_ms INTEGER NOT NULL,
    voice TEXT,
    emotion TEXT,
    chosen INTEGER,
    PRIMARY KEY (take_id, position)
) WITHOUT ROWID;

CREATE TABLE versions (
    take_id TEXT NOT NULL REFERENCES takes ON DELETE CASCADE,
    position INTEGER NOT NULL,
    number INTEGER NOT NULL,
    seed INTEGER,
    samples INTEGER NOT NULL,
    working_s REAL NOT NULL,
    findings TEXT NOT NULL,
    PRIMARY KEY (take_id, position, number)
) WITHOUT ROWID;
