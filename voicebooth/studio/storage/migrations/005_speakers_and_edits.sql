-- Who speaks in a take. `tag` is the name in a [voice NAME] tag, or '' for the take's own voice.
-- `voice` is a clip's id or one of the model's own voices. `name` outlasts a deleted clip.
CREATE TABLE speakers (
    take_id TEXT NOT NULL REFERENCES takes ON DELETE CASCADE,
    tag TEXT NOT NULL,
    voice TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (take_id, tag)
) WITHOUT ROWID;
CREATE INDEX speakers_by_voice ON speakers (voice);

INSERT INTO speakers
SELECT own.id, '', own.voice, coalesce(
    clips.name,
    clips.label,
    -- Built-in voices have no row, and ids that people can read.
    CASE WHEN own.is_clip AND own.voice NOT LIKE 'piper-%' THEN 'Deleted voice' ELSE own.voice END
)
FROM (
    SELECT id, json_extract(settings, '$.ref_audio') IS NOT NULL AS is_clip,
        coalesce(json_extract(settings, '$.ref_audio'), json_extract(settings, '$.voice')) AS voice
    FROM takes WHERE json_valid(settings)
) AS own
LEFT JOIN clips ON clips.id = own.voice
WHERE own.voice IS NOT NULL;

-- SQLite's lower() knows only A to Z. A tag that is missed here is looked up when it is needed.
INSERT OR IGNORE INTO speakers
SELECT segments.take_id, segments.voice, clips.id, clips.name
FROM segments
JOIN take_clips ON take_clips.take_id = segments.take_id
JOIN clips ON clips.id = take_clips.clip_id
WHERE segments.voice = clips.name OR lower(segments.voice) = clips.name_key;

-- The words of a version that was made after its segment was edited. NULL for the segment's own.
ALTER TABLE versions ADD COLUMN text TEXT;

-- The take's text with the edits that are heard. NULL while there are none.
ALTER TABLE takes ADD COLUMN edited_text TEXT;
