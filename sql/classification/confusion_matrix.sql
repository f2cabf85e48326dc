-- The four cells of the confusion matrix at a cutoff.
--
-- - `cutoff`: a row is a predicted event when score >= cutoff. By default 0.5, and the score must then be a
--   probability.
-- - `inclusive`: false makes the comparison strict.
--
-- Columns: `segment, actual, predicted, cell, n, share`. Always four rows per segment.
--
-- Example:
--     FROM confusion_matrix('scored', defaulted, probability, cutoff := 0.1);
CREATE MACRO confusion_matrix(
    source, outcome, score, cutoff := 'default', inclusive := true,
    segment := 'all'::ENUM('all', '_dc_'), weight := true, direction := 'higher'
) AS TABLE
WITH _dc_listed AS (
    SELECT
        _dc_segment, total, zero, unnest([0, 0, 1, 1]) AS actual, unnest([0, 1, 0, 1]) AS predicted,
        unnest(['true negative', 'false positive', 'false negative', 'true positive']) AS cell,
        unnest([tn, fp, fn, tp]) AS size
    FROM _dc_cells_at(source, outcome, score, segment, weight, direction, inclusive, cutoff)
)
SELECT
    _dc_label(_dc_segment) AS segment, actual, predicted, cell, cast_to_type(size, zero) AS n,
    _dc_ratio(size, total) AS share
FROM _dc_listed
ORDER BY _dc_segment ASC NULLS LAST, actual ASC, predicted ASC;
