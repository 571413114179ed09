-- Whether `name` is an id that came in the listener's link. Each such id has one entry in a test.
ALTER TABLE listening_listeners ADD COLUMN from_link INTEGER NOT NULL DEFAULT 0;
CREATE UNIQUE INDEX listeners_by_id ON listening_listeners (test_id, name_key) WHERE from_link;
