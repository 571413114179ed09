-- The language that the whole text gives a segment. NULL where nothing depends on it.
ALTER TABLE segments ADD COLUMN language TEXT;

-- As JSON: the words that the model was sent, their language, and the pronunciations applied.
ALTER TABLE versions ADD COLUMN reading TEXT;
