-- A segment's `position` names its rows and files for good. `place` is where it stands in the take
-- now, or NULL if an update has taken it out.
ALTER TABLE segments ADD COLUMN place INTEGER;
UPDATE segments SET place = position;

ALTER TABLE takes ADD COLUMN name TEXT NOT NULL DEFAULT '';
-- It rises with each update, and each undoing of one.
ALTER TABLE takes ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;

-- How a take stood before an update: its text, speakers and segments, as JSON.
CREATE TABLE layouts (
    take_id TEXT NOT NULL REFERENCES takes ON DELETE CASCADE,
    revision INTEGER NOT NULL,
    layout TEXT NOT NULL,
    PRIMARY KEY (take_id, revision)
) WITHOUT ROWID;
