-- `stamp` stands for what a model was to be sent for the clip. Older and recorded clips have none.
ALTER TABLE listening_clips ADD COLUMN stamp TEXT;
