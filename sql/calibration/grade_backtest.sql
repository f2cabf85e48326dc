-- Whether each grade's probability of default is too low.
--
-- - `grade`: the expression that gives a loan's grade. NULL is a grade.
--
-- Columns: `segment, grade, n, events, event_rate, mean_score, binomial_p_value, jeffreys_p_value`.
--
-- Both tests are one-sided: a small p-value means more events than `mean_score` explains. The binomial one is
-- P(X >= events), and Jeffreys' is beta_cdf(mean_score, events + 0.5, n - events + 0.5). Both take loans as
-- independent.
--
-- Example:
--     FROM grade_backtest('scored', defaulted, probability, grade);
CREATE MACRO grade_backtest(
    source, outcome, score, grade,
    segment := 'all'::ENUM('all', '_dc_'), weight := true
) AS TABLE
WITH _dc_grades AS (
    SELECT
        _dc_segment, _dc_extra, _dc_zero(any_value(events)) AS zero,
        sum(events)::DOUBLE AS e, sum(nonevents)::DOUBLE AS m,
        least(sum((events + nonevents) * _dc_score) / (e + m), 1) AS mean_score
    FROM _dc_rows(source, outcome, score, segment, weight, why := 'Convert points to probabilities first.',
        extra := grade, label := 'grade')
    WHERE _dc_score IS NOT NULL
    GROUP BY _dc_segment, _dc_extra
)
SELECT
    _dc_label(_dc_segment) AS segment, _dc_extra AS grade, cast_to_type(e + m, zero) AS n,
    cast_to_type(e, zero) AS events, e / (e + m) AS event_rate, mean_score,
    CASE WHEN e = 0 THEN 1 ELSE _dc_beta_cdf(mean_score, e, m + 1) END AS binomial_p_value,
    _dc_jeffreys(mean_score, e, m) AS jeffreys_p_value
FROM _dc_grades
ORDER BY _dc_segment ASC NULLS LAST, _dc_extra ASC NULLS LAST;
