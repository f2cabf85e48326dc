-- How each bin's share of a value has moved since a baseline.
--
-- - `baseline`: the table to compare with. The bins come from it, and `segment` does not divide it.
-- - `value`, `groups`, `cuts`, `special`: as in `woe_table`. `value` and `weight` are read from both tables.
--
-- Columns: `segment, bin, lower, upper, baseline_share, share, contribution, adjusted`.
--
-- `contribution` is (share - baseline_share) * ln(share / baseline_share). Where a bin is empty on one side, 0.5 is
-- added to both of its counts for that formula, and the row is `adjusted`.
--
-- Example:
--     WITH training AS (FROM scored WHERE sample = 'training')
--     FROM psi_table('training', 'scored', probability, segment := vintage);
CREATE MACRO psi_table(
    baseline, source, value, groups := 10, cuts := NULL, special := [],
    segment := 'all'::ENUM('all', '_dc_'), weight := true
) AS TABLE
SELECT
    _dc_label(_dc_segment) AS segment, _dc_bin_label(kind, lower, upper, code, level) AS bin, lower, upper,
    was / was_total AS baseline_share, _dc_ratio(size, total) AS share, contribution, was = 0 OR size = 0 AS adjusted
FROM _dc_psi_bins(baseline, source, value, segment, weight, groups, cuts, special)
WHERE kind <> 'excluded'
ORDER BY _dc_segment ASC NULLS LAST, kind ASC, lower ASC NULLS FIRST, level ASC, code ASC;
