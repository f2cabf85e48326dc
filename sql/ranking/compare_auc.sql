-- Whether a challenger score ranks better than the current one, on the loans that have both.
--
-- - `challenger`: the other score.
-- - `challenger_direction`: its direction, by default the same as `direction`.
--
-- Columns: `segment, n, n_excluded, auc, challenger_auc, difference, std_error, difference_lower, difference_upper, z,
-- p_value`.
--
-- `difference` is the challenger's AUC less the score's, with a 95% interval and a two-sided p-value from the paired
-- test of DeLong, DeLong and Clarke-Pearson (1988).
--
-- Example:
--     FROM compare_auc('scored', defaulted, bureau_score, probability, direction := 'lower',
--         challenger_direction := 'higher');
CREATE MACRO compare_auc(
    source, outcome, score, challenger, challenger_direction := NULL,
    segment := 'all'::ENUM('all', '_dc_'), weight := true, direction := 'higher'
) AS TABLE
WITH _dc_both AS (
    SELECT
        *, _dc_sign(coalesce(challenger_direction, direction)) * _dc_double(_dc_extra) AS rival,
        coalesce(_dc_score IS NOT NULL AND isfinite(rival), false) AS is_usable
    FROM _dc_rows(source, outcome, score, segment, weight, direction, extra := challenger,
        checks := _dc_check_direction(coalesce(challenger_direction, direction)))
    WHERE _dc_check_score_type(_dc_extra) AND _dc_check_values(0, rival, NULL)
),
-- Rows that are left out go to the top, where they shift nobody's position.
_dc_by_current AS (
    SELECT
        _dc_segment, events * is_usable::TINYINT AS events, nonevents * is_usable::TINYINT AS nonevents,
        CASE WHEN is_usable THEN _dc_score ELSE 'infinity' END AS _dc_score,
        CASE WHEN is_usable THEN rival ELSE 'infinity' END AS rival
    FROM _dc_both
),
_dc_by_rival AS (
    SELECT _dc_segment, events, nonevents, rival AS _dc_score, outranked AS under_score
    FROM _dc_outranked('_dc_by_current')
),
_dc_gains AS (
    SELECT *, _dc_rest(outranked, under_score) - _dc_rest(under_score, outranked) AS gain
    FROM _dc_outranked('_dc_by_rival')
),
_dc_moments AS (
    SELECT
        _dc_segment, _dc_zero(any_value(events)) AS zero, count_if(isinf(_dc_score))::BIGINT AS n_excluded,
        sum(events)::DOUBLE AS p, sum(nonevents)::DOUBLE AS q,
        _dc_ratio(fsum(events * under_score), p * q) AS auc, _dc_ratio(fsum(events * gain), p * q) AS difference,
        _dc_delong_variance(p, q, difference, fsum(events * gain * gain), fsum(nonevents * gain * gain)) AS variance
    FROM _dc_gains
    GROUP BY _dc_segment
)
SELECT
    _dc_label(_dc_segment) AS segment, cast_to_type(p + q, zero) AS n, n_excluded, auc,
    auc + difference AS challenger_auc, difference,
    sqrt(variance) AS std_error,
    difference - _dc_normal_quantile(0.975) * std_error AS difference_lower,
    2 * difference - difference_lower AS difference_upper,
    _dc_ratio(difference, std_error) AS z, _dc_chi_square_sf(z * z, 1) AS p_value
FROM _dc_moments
ORDER BY _dc_segment ASC NULLS LAST;
