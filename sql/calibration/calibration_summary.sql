-- How close probabilities are to the outcomes, with no grouping.
--
-- Columns: `segment, n, n_excluded, event_rate, mean_score, observed_to_expected, brier, log_loss, spiegelhalter_z,
-- p_value`.
--
-- `brier` is the mean of (y - p)^2. Spiegelhalter's z (1986) is sum((y - p)(1 - 2p)) / sqrt(sum((1 - 2p)^2 p (1 - p))),
-- and `p_value` is two-sided. An event scored 0 or a non-event scored 1 is refused, as its log loss is infinite.
--
-- Example:
--     FROM calibration_summary('scored', defaulted, probability, segment := vintage);
CREATE MACRO calibration_summary(source, outcome, score, segment := 'all'::ENUM('all', '_dc_'), weight := true) AS TABLE
WITH _dc_all AS (
    SELECT *, _dc_score AS p, CASE WHEN p IS NULL THEN 0 ELSE events + nonevents END::DOUBLE AS w,
        (events > 0)::DOUBLE - p AS miss, _dc_likelihood(events > 0, p) AS likelihood
    FROM _dc_rows(source, outcome, score, segment, weight, why := 'Convert points to probabilities first.')
),
_dc_sums AS (
    SELECT
        _dc_segment, sum(w) AS size, _dc_zero(any_value(events)) AS zero, count(*) - count(p) AS n_excluded,
        sum(events) AS observed, sum(w * p) AS expected, sum(w * miss * miss) AS squares,
        0 - sum(w * ln(likelihood)) AS surprise,
        _dc_ratio(sum(w * miss * (1 - 2 * p)), sqrt(sum(w * (1 - 2 * p) * (1 - 2 * p) * p * (1 - p)))) AS z
    FROM _dc_all
    WHERE coalesce(likelihood, 1) > 0 -- always true, but it makes the check in it fire
    GROUP BY _dc_segment
)
SELECT
    _dc_label(_dc_segment) AS segment, cast_to_type(size, zero) AS n, n_excluded,
    _dc_ratio(observed, size) AS event_rate, _dc_ratio(expected, size) AS mean_score,
    _dc_ratio(observed, expected) AS observed_to_expected,
    _dc_ratio(squares, size) AS brier, _dc_ratio(surprise, size) AS log_loss,
    z AS spiegelhalter_z, _dc_chi_square_sf(z * z, 1) AS p_value
FROM _dc_sums
ORDER BY _dc_segment ASC NULLS LAST;
