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
    source, outcome, score, max_rows := NULL,
    segment := 'all'::ENUM('all', '_dc_'), weight := true, direction := 'higher'
) AS TABLE
-- Scores are negated, so that going up them starts from the most event-like.
WITH _dc_all AS MATERIALIZED (
    SELECT * REPLACE (-_dc_score AS _dc_score)
    FROM _dc_rows(source, outcome, score, segment, weight, direction, checks := _dc_require(
        max_rows IS NULL OR max_rows::DOUBLE >= 2 AND max_rows::DOUBLE % 1 = 0,
        'max_rows must be a whole number, 2 or more: both ends of the curve are kept.'))
),
_dc_sums AS MATERIALIZED (FROM _dc_totals('_dc_all')),
-- Grouping is wasted on scores that mostly differ. But thinning needs each tie's size, which positions give for
-- single loans alone.
_dc_route AS MATERIALIZED (
    SELECT
        approx_count_distinct(_dc_score) > count(*) / 4
        AND (max_rows IS NULL OR _dc_is_one_loan(any_value(events))) AS by_loan
    FROM _dc_all
),
_dc_loans AS NOT MATERIALIZED (FROM _dc_all WHERE _dc_score IS NOT NULL AND (SELECT by_loan FROM _dc_route)),
_dc_tied AS (FROM _dc_all WHERE _dc_score IS NOT NULL AND (SELECT NOT by_loan FROM _dc_route)),
_dc_scores AS (FROM _dc_by_score('_dc_tied')),
-- Materialized, because a sort that a union feeds directly runs out of memory.
_dc_points AS MATERIALIZED (
    SELECT _dc_segment, '-inf'::DOUBLE AS _dc_score, 0 AS scores_upto, 0e0 AS e, 0e0 AS m, 0e0 AS tp, 0e0 AS fp
    FROM _dc_sums
    UNION ALL
    SELECT _dc_segment, _dc_score, scores_upto, events, nonevents, events_upto, nonevents_upto
    FROM _dc_running('_dc_scores')
    UNION ALL
    SELECT
        _dc_segment, _dc_score, scores_upto, _dc_tied_events(is_event, position, class_start) AS e,
        position - tie_start + 1 - e, events_upto::DOUBLE AS tp,
        CASE WHEN _dc_is_one_loan(events) THEN position - tp ELSE nonevents_upto END
    FROM _dc_running('_dc_loans')
),
-- Thinning keeps the points that pass one of max_rows - 1 even marks. The offset keeps marks off simple fractions.
_dc_marked AS (
    SELECT
        *, _dc_curve_share(_dc_rest(all_events, tp), _dc_rest(all_nonevents, fp), all_events, all_nonevents) AS ahead,
        ahead + _dc_curve_share(e, m, all_events, all_nonevents) AS was_ahead,
        scores_upto = 0 OR ahead = 0 OR ceil(greatest(ahead * (max_rows - 1) - 1e-7 * pi(), 1))
            < ceil(was_ahead * (max_rows - 1) - 1e-7 * pi()) AS passes_mark
    FROM _dc_with_totals('_dc_sums', '_dc_points')
),
-- Sorted before the rates widen the rows.
_dc_curve AS (
    FROM _dc_marked
    WHERE max_rows IS NULL OR passes_mark OR scores_upto < max_rows
    QUALIFY max_rows IS NULL OR passes_mark OR max(scores_upto) OVER (PARTITION BY _dc_segment) < max_rows
    ORDER BY _dc_segment ASC NULLS LAST, _dc_score ASC
)
SELECT
    _dc_label(_dc_segment) AS segment,
    CASE WHEN isfinite(_dc_score) THEN _dc_shown(-_dc_sign(direction) * _dc_score, is_float) END AS cutoff,
    cast_to_type(c.tp, zero) AS tp, cast_to_type(c.fp, zero) AS fp,
    cast_to_type(c.tn, zero) AS tn, cast_to_type(c.fn, zero) AS fn,
    _dc_ratio(c.tp, c.tp + c.fn) AS sensitivity, _dc_ratio(c.tn, c.tn + c.fp) AS specificity,
    _dc_ratio(c.fp, c.tn + c.fp) AS false_positive_rate, _dc_ratio(c.tp, c.tp + c.fp) AS precision
FROM (SELECT *, _dc_rest(all_nonevents, fp) AS tn, _dc_rest(all_events, tp) AS fn FROM _dc_curve) c;
