-- Traffic lights for each segment against a baseline: drift, ranking and underestimated risk.
--
-- - `baseline`: the table to compare with, such as the development sample. `segment` does not divide it.
-- - `psi_limits`, `p_limits`: the amber and red limits of PSI, and of every p-value.
-- - `min_auc_drop`, `min_pd_ratio`: the least fall in AUC, and the least observed over expected events, that matter.
-- - `min_loans`, `min_events`: with fewer, in the segment or the baseline that it is compared with, a test has
--   'insufficient data'.
--
-- Columns: `segment, test, n, value, p_value, status`.
--
-- 'psi' is the score's `psi`, and counts loans with no outcome yet. 'auc_drop' is the baseline's AUC less the
-- segment's, tested one-sided with the segment's DeLong error. 'pd_ratio' is observed over expected events, with
-- Jeffreys' test; it is left out unless the score is a probability of the event. Those two also have 'insufficient
-- data' when over 5% of a segment's outcomes are missing. A test is 'amber' or 'red' only if it is significant and
-- reaches its limit.
--
-- Example:
--     WITH training AS (FROM scored WHERE sample = 'training')
--     FROM monitor('training', 'scored', defaulted, probability, segment := vintage);
CREATE MACRO monitor(
    baseline, source, outcome, score, psi_limits := [0.1, 0.25], p_limits := [0.05, 0.01], min_loans := 100,
    min_events := 20, min_auc_drop := 0.02, min_pd_ratio := 1.1, segment := 'all'::ENUM('all', '_dc_'), weight := true,
    direction := 'higher'
) AS TABLE
-- Each table is read once, and stored unchecked, since PSI counts the loans that lack an outcome.
WITH _dc_base AS MATERIALIZED (
    SELECT _dc_segment AS part, y, s, w FROM _dc_read(baseline, outcome, score, 'all'::ENUM('all', '_dc_'), weight)
),
_dc_book AS MATERIALIZED (
    SELECT _dc_segment AS part, y, s, w
    FROM _dc_read(source, outcome, score, segment, weight, checks :=
        _dc_require(len(psi_limits) = 2 AND 0 <= psi_limits[1] AND psi_limits[1] <= psi_limits[2],
                'psi_limits must be [amber, red], ascending, as in [0.1, 0.25].')
            AND _dc_require(len(p_limits) = 2 AND 0 <= p_limits[2] AND p_limits[2] <= p_limits[1] AND p_limits[1] <= 1,
                'p_limits must be [amber, red], descending, as in [0.05, 0.01].')
            AND _dc_require(_dc_all_finite([min_loans, min_events, min_auc_drop, min_pd_ratio]),
                'min_loans, min_events, min_auc_drop and min_pd_ratio must be numbers.'))
),
_dc_base_steps AS MATERIALIZED (FROM _dc_steps('_dc_base', y, s, part, w, direction)),
_dc_book_steps AS MATERIALIZED (FROM _dc_steps('_dc_book', y, s, part, w, direction)),
_dc_outcomes AS (
    SELECT
        part, coalesce(sum(size) FILTER (NOT has_outcome), 0) / sum(size) <= 0.05 AS is_mature,
        sum(size * pd) FILTER (has_outcome) AS expected,
        direction = 'higher' AND bool_and(bool_and(pd BETWEEN 0 AND 1)) OVER () AND (
            SELECT bool_and(_dc_known(s) BETWEEN 0 AND 1) FROM _dc_base WHERE _dc_double(w) IS DISTINCT FROM 0
        ) AS is_probability
    FROM (SELECT part, _dc_known(y) IS NOT NULL AS has_outcome, _dc_known(s) AS pd, _dc_known(w) AS size FROM _dc_book)
    WHERE size IS DISTINCT FROM 0
    GROUP BY part
),
_dc_ranked AS MATERIALIZED (
    SELECT
        d.*, o.*, d.all_events + d.all_nonevents AS size, b.auc - d.auc AS fall,
        is_mature AND size >= min_loans AND d.all_events >= min_events AS is_enough,
        b.all_events >= min_events AND b.all_events + b.all_nonevents >= min_loans AS is_base_enough
    FROM _dc_delong('_dc_book_steps') d JOIN _dc_outcomes o ON d._dc_segment IS NOT DISTINCT FROM o.part
    CROSS JOIN _dc_delong('_dc_base_steps') b
),
-- `grade` is how far the size of the difference would take it: 0 green, 1 amber, 2 red.
_dc_tests AS (
    SELECT
        _dc_segment, 1 AS place, n, psi AS value, p_value, least(n, n_baseline) >= min_loans AND n > 0 AS is_enough,
        (psi >= psi_limits[1])::INTEGER + (psi >= psi_limits[2])::INTEGER AS grade
    FROM _dc_psi('_dc_base', '_dc_book', s, part, w, 10, NULL, [])
    UNION ALL
    SELECT
        _dc_segment, 2, cast_to_type(size, zero), fall,
        _dc_normal_cdf(CASE WHEN variance > 0 THEN -fall / sqrt(variance) WHEN variance = 0 THEN -fall * 1e300 END),
        is_enough AND is_base_enough AND fall + variance IS NOT NULL, 2 * (fall >= min_auc_drop - 1e-12)::INTEGER
    FROM _dc_ranked
    UNION ALL
    SELECT
        _dc_segment, 3, cast_to_type(size, zero), _dc_ratio(all_events, expected),
        _dc_jeffreys(_dc_ratio(expected, size), all_events, all_nonevents),
        is_enough AND size > 0, 2 * (all_events >= (min_pd_ratio - 1e-9) * expected)::INTEGER
    FROM _dc_ranked
    WHERE is_probability
)
SELECT
    _dc_label(_dc_segment) AS segment, ['psi', 'auc_drop', 'pd_ratio'][place] AS test, n, value, p_value,
    CASE
        WHEN is_enough IS NOT true THEN 'insufficient data'
        WHEN grade >= 2 AND p_value <= p_limits[2] THEN 'red'
        WHEN grade >= 1 AND p_value <= p_limits[1] THEN 'amber'
        ELSE 'green'
    END AS status
FROM _dc_tests
ORDER BY _dc_segment ASC NULLS LAST, place ASC;
