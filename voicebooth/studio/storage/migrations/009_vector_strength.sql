-- Until now, an IndexTTS emotion vector with no `emo_alpha`, and every [emotion] tag, had strength 1.
-- Whatever can still be spoken again is given that as a setting, since the default is now lower.
UPDATE takes SET settings = json_set(settings, '$.vector_alpha', 1)
WHERE model IN ('indextts-2', 'indextts-2.5') AND CASE WHEN json_valid(settings) THEN
    EXISTS (SELECT 1 FROM segments WHERE take_id = takes.id AND emotion IS NOT NULL)
    OR coalesce(json_extract(settings, '$.emotion'), json_extract(settings, '$.emo_vector')) IS NOT NULL
    AND trim(coalesce(json_extract(settings, '$.emo_alpha'), '')) = ''
END;

-- A plan holds only an engine's name, so a checkpoint is known by its takes, or by its settings.
-- The emotion may be the system's, a sentence's or a tag's. Where there is none, this does no harm.
UPDATE listening_tests SET plan = json_set(plan, '$.systems', (
    SELECT json_group_array(json(CASE
        WHEN (
            lower(trim(json_extract(value, '$.model'))) IN (
                SELECT engine FROM takes WHERE model IN ('indextts-2', 'indextts-2.5')
                UNION VALUES ('indextts-2'), ('indextts-2.5')
            )
            OR json_extract(value, '$.settings.emo_vector') IS NOT NULL
        ) AND (
            json_extract(value, '$.settings') || json_extract(plan, '$.sentences') LIKE '%emotion%'
            OR json_extract(value, '$.settings') || json_extract(plan, '$.sentences') LIKE '%emo_vector%'
        )
        THEN json_set(value, '$.settings.vector_alpha', 1)
        ELSE value
    END))
    FROM json_each(plan, '$.systems')
))
WHERE status = 'draft' AND json_valid(plan);
