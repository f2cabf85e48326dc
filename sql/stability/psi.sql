-- The population stability index: the sum of `psi_table`'s contributions.
--
-- - `baseline`, `value`, `groups`, `cuts`, `special`: as in `psi_table`.
--
-- Columns: `segment, n, n_excluded, psi, p_value`.
--
-- `p_value` takes psi / (1 / n + 1 / n_baseline) as chi-square on bins - 1 degrees of freedom.
--
-- Example:
--     WITH training AS (FROM scored WHERE sample = 'training')
--     FROM psi('training', 'scored', probability, segment := vintage);
CREATE MACRO psi(
    baseline, source, value, groups := 10, cuts := NULL, special := [],
    segment := 'all'::ENUM('all', '_dc_'), weight := true
) AS TABLE
SELECT _dc_label(_dc_segment) AS segment, n, n_excluded, psi, p_value
FROM _dc_psi(baseline, source, value, segment, weight, groups, cuts, special)
ORDER BY _dc_segment ASC NULLS LAST;
