-- How well a score ranks: AUC with its interval, Gini and KS.
--
-- - `confidence`: the level of the interval.
--
-- Columns: `segment, n, n_excluded, events, auc, auc_se, auc_lower, auc_upper, gini, ks, ks_cutoff`.
--
-- `auc` is the chance that an event outranks a non-event, ties counting half, and `gini` is 2 * auc - 1. The standard
-- error is that of DeLong, DeLong and Clarke-Pearson (1988). The interval is clipped to [0, 1], and needs two loans of
-- each class. `ks` is the largest |sensitivity - false_positive_rate|, and `ks_cutoff` the score that reaches it
-- flagging fewest.
--
-- Example:
--     FROM roc_summary('scored', defaulted, probability, segment := sample);
CREATE MACRO roc_summary(
    source, outcome, score, confidence := 0.95,
    segment := 'all'::ENUM('all', '_dc_'), weight := true, direction := 'higher'
) AS TABLE
WITH _dc_curve AS MATERIALIZED (
    FROM _dc_steps(source, outcome, score, segment, weight, direction, _dc_require(
        confidence > 0 AND confidence < 1, 'confidence must lie between 0 and 1, as in 0.95.'))
),
-- The gap between the two classes peaks at a step or, for an inverted score, just above one.
_dc_peaks AS (
    SELECT
        d.*, widest_gap - 1e-14 * d.all_events * d.all_nonevents AS wide_enough,
        CASE
            WHEN abs((tp - events) * d.all_nonevents - (fp - nonevents) * d.all_events) >= wide_enough
                AND score_above IS NOT NULL THEN score_above
            WHEN abs(tp * d.all_nonevents - fp * d.all_events) >= wide_enough THEN _dc_score
        END AS peak
    FROM _dc_delong('_dc_curve') d JOIN _dc_curve c ON d._dc_segment IS NOT DISTINCT FROM c._dc_segment
    WHERE peak IS NOT NULL OR score_above IS NULL
),
_dc_summary AS (
    SELECT *, _dc_normal_quantile((1 + confidence::DOUBLE) / 2) * sqrt(variance) AS margin
    FROM (SELECT * EXCLUDE (peak), max(peak) AS peak FROM _dc_peaks GROUP BY ALL)
)
SELECT
    _dc_label(_dc_segment) AS segment, cast_to_type(all_events + all_nonevents, zero) AS n, n_excluded,
    cast_to_type(all_events, zero) AS events, auc, sqrt(variance) AS auc_se,
    CASE WHEN auc - margin < 0 THEN 0 ELSE auc - margin END AS auc_lower,
    CASE WHEN auc + margin > 1 THEN 1 ELSE auc + margin END AS auc_upper,
    2 * auc - 1 AS gini,
    _dc_ratio(widest_gap, all_events * all_nonevents) AS ks,
    CASE WHEN ks IS NOT NULL THEN _dc_shown(_dc_sign(direction) * peak, is_float) END AS ks_cutoff
FROM _dc_summary
ORDER BY _dc_segment ASC NULLS LAST;
