-- The CRC-32 of the version's file. Versions that were made before have none.
ALTER TABLE versions ADD COLUMN checksum INTEGER;
