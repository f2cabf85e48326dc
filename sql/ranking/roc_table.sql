-- The ROC curve: its origin, then one row per distinct score, from the most event-like.
--
-- - `max_rows`: thin each segment to at most so many rows, evenly along the curve and with both ends kept.
--
-- Columns: `segment, cutoff, tp, fp, tn, fn, sensitivity, specificity, false_positive_rate, precision`.
-- The origin flags nobody, and its cutoff is NULL.
--
-- Example:
--     FROM roc_table('scored', defaulted, probability, max_rows := 20);
CREATE MACRO roc_table(
    source, outcome, score, max_rows := NULL, segment := 'all'::ENUM('all'), weight := true, direction := 'higher'
) AS TABLE
WITH _dc_all AS (
    FROM _dc_rows(source, outcome, score, segment, weight, direction, checks := _dc_require(
        max_rows IS NULL OR max_rows::DOUBLE >= 2 AND max_rows::DOUBLE % 1 = 0,
        'max_rows must be a whole number, 2 or more: both ends of the curve are kept.'))
),
_dc_scores AS MATERIALIZED (FROM _dc_by_score('_dc_all')),
_dc_sums AS MATERIALIZED (
    SELECT t.*, c.scores
    FROM _dc_totals('_dc_scores') t
    JOIN (SELECT _dc_segment, count(_dc_score) AS scores FROM _dc_scores GROUP BY _dc_segment) c
        ON t._dc_segment IS NOT DISTINCT FROM c._dc_segment
),
_dc_points AS (
    SELECT _dc_segment, NULL AS _dc_score, 0e0 AS events, 0e0 AS nonevents, 0e0 AS tp, 0e0 AS fp FROM _dc_sums
    UNION ALL
    SELECT
        _dc_segment, _dc_score, events, nonevents, (sum(events) OVER downward)::DOUBLE,
        (sum(nonevents) OVER downward)::DOUBLE
    FROM _dc_scores
    WHERE _dc_score IS NOT NULL
    WINDOW downward AS (PARTITION BY _dc_segment ORDER BY _dc_score DESC ROWS UNBOUNDED PRECEDING)
),
_dc_curve AS (
    SELECT
        *, _dc_rest(all_nonevents, fp) AS tn, _dc_rest(all_events, tp) AS fn,
        -- The share of the curve's length that is left after this point, and before it.
        coalesce(_dc_ratio(fn, all_events), _dc_ratio(tn, total)) / 2
            + coalesce(_dc_ratio(tn, all_nonevents), _dc_ratio(fn, total)) / 2 AS ahead,
        ahead + coalesce(_dc_ratio(events, all_events), _dc_ratio(nonevents, total)) / 2
            + coalesce(_dc_ratio(nonevents, all_nonevents), _dc_ratio(events, total)) / 2 AS was_ahead
    FROM _dc_with_totals('_dc_sums', '_dc_points')
)
SELECT
    _dc_label(_dc_segment) AS segment, _dc_shown(_dc_sign(direction) * _dc_score, is_float) AS cutoff,
    cast_to_type(c.tp, zero) AS tp, cast_to_type(c.fp, zero) AS fp,
    cast_to_type(c.tn, zero) AS tn, cast_to_type(c.fn, zero) AS fn,
    _dc_ratio(c.tp, c.tp + c.fn) AS sensitivity, _dc_ratio(c.tn, c.tn + c.fp) AS specificity,
    _dc_ratio(c.fp, c.tn + c.fp) AS false_positive_rate, _dc_ratio(c.tp, c.tp + c.fp) AS precision
FROM _dc_curve c
-- Thinning keeps the points that pass one of max_rows - 1 even marks. The offset keeps marks off simple fractions.
WHERE max_rows IS NULL OR scores < max_rows OR _dc_score IS NULL OR ahead = 0
    OR ceil(greatest(ahead * (max_rows - 1) - 1e-7 * pi(), 1)) < ceil(was_ahead * (max_rows - 1) - 1e-7 * pi())
ORDER BY _dc_segment ASC NULLS LAST, _dc_score DESC NULLS FIRST;
