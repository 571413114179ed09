-- `digest` is of the clip's samples as they were made. Older clips have none.
ALTER TABLE listening_clips ADD COLUMN digest TEXT;
-- Whether the owner left this clip's sentence out. That holds for every system's clip of it.
ALTER TABLE listening_clips ADD COLUMN left_out INTEGER NOT NULL DEFAULT 0;
