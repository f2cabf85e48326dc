-- The best cutoff by each of five criteria.
--
-- - `fp_cost`, `fn_cost`: what a false positive and a false negative cost.
--
-- Columns: `segment, criterion, cutoff, value, tp, fp, tn, fn, sensitivity, specificity`.
--
-- The criteria are the largest 'youden' (sensitivity + specificity - 1), 'f1' and 'accuracy', and the smallest
-- 'distance' (to the ROC plot's top left corner) and 'cost' (fp_cost * fp + fn_cost * fn). Every row of `roc_table`
-- is considered, and of equal optima the one that flags fewest is taken. A NULL cutoff beside counts means "flag
-- nobody".
--
-- Example:
--     FROM best_cutoff('scored', defaulted, probability, fp_cost := 1, fn_cost := 8);
CREATE MACRO best_cutoff(
    source, outcome, score, fp_cost := 1, fn_cost := 1, segment := 'all'::ENUM('all', '_dc_'), weight := true,
    direction := 'higher'
) AS TABLE
WITH _dc_curve AS MATERIALIZED (
    -- A score with no events adds only false positives, so no optimum lies between steps.
    FROM _dc_steps(source, outcome, score, segment, weight, direction, _dc_require(
        _dc_all_finite([fp_cost, fn_cost]) AND least(fp_cost, fn_cost) >= 0,
        'fp_cost and fn_cost must be finite numbers, 0 or more.'))
),
_dc_sums AS MATERIALIZED (FROM _dc_step_totals('_dc_curve')),
_dc_points AS (
    SELECT _dc_segment, _dc_score, tp, fp FROM _dc_curve WHERE _dc_score IS NOT NULL
    UNION ALL
    SELECT _dc_segment, 'infinity'::DOUBLE, 0, 0 FROM _dc_sums
),
-- Each criterion as a loss, so that the least is best.
_dc_losses AS NOT MATERIALIZED (
    SELECT
        *, _dc_rest(all_nonevents, fp) AS tn, _dc_rest(all_events, tp) AS fn,
        _dc_ratio(fp, all_nonevents) - _dc_ratio(tp, all_events) AS youden,
        sqrt(_dc_ratio(fp, all_nonevents) ** 2 + _dc_ratio(fn, all_events) ** 2) AS distance,
        -_dc_ratio(2 * tp, 2 * tp + fp + fn) AS f1,
        -_dc_ratio(tp + tn, all_events + all_nonevents) AS accuracy,
        CASE WHEN all_events + all_nonevents > 0 THEN fp_cost::DOUBLE * fp + fn_cost::DOUBLE * fn END AS cost
    FROM _dc_with_totals('_dc_sums', '_dc_points')
),
_dc_least AS (
    SELECT _dc_segment, min(COLUMNS(['youden', 'distance', 'f1', 'accuracy', 'cost'])) FROM _dc_losses
    GROUP BY _dc_segment
),
-- Optima that differ only by rounding are equal.
_dc_optima AS (
    SELECT
        l.*, unnest(range(1, 6)) AS place, unnest([-l.youden, l.distance, -l.f1, -l.accuracy, l.cost]) + 0 AS value,
        unnest(is_best) AS wins
    FROM (
        SELECT l.*, [l.youden <= m.youden + 1e-14, l.distance <= m.distance + 1e-14, l.f1 <= m.f1 + 1e-14,
                     l.accuracy <= m.accuracy + 1e-14, l.cost <= m.cost * (1 + 1e-14)] AS is_best
        FROM _dc_losses l JOIN _dc_least m ON l._dc_segment IS NOT DISTINCT FROM m._dc_segment
    ) l
    WHERE list_contains(is_best, true) OR isinf(_dc_score)
),
_dc_chosen AS (
    SELECT _dc_segment, place, any_value(zero) AS zero, any_value(is_float) AS is_float,
        max({'at': _dc_score, 'value': value, 'tp': tp, 'fp': fp, 'tn': tn, 'fn': fn}) FILTER (wins) AS best
    FROM _dc_optima
    GROUP BY _dc_segment, place
)
SELECT
    _dc_label(_dc_segment) AS segment, ['youden', 'distance', 'f1', 'accuracy', 'cost'][place] AS criterion,
    CASE WHEN isfinite(best['at']) THEN _dc_shown(_dc_sign(direction) * best['at'], is_float) END AS cutoff,
    best['value'] AS value,
    cast_to_type(best['tp'], zero) AS tp, cast_to_type(best['fp'], zero) AS fp,
    cast_to_type(best['tn'], zero) AS tn, cast_to_type(best['fn'], zero) AS fn,
    _dc_ratio(tp, tp + fn) AS sensitivity, _dc_ratio(tn, tn + fp) AS specificity
FROM _dc_chosen
ORDER BY _dc_segment ASC NULLS LAST, place ASC;
