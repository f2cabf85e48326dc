-- The weight of evidence of each bin of a value.
--
-- - `value`: the expression to bin, of any type.
-- - `groups`: how many quantile bins to aim for in each segment, at most 1,000.
-- - `cuts`: a list of edges to use instead.
-- - `special`: numeric codes, such as [-999], that get a bin each. Missing values always do.
--
-- Columns: `segment, bin, lower, upper, n, events, event_rate, woe, iv, adjusted`.
--
-- `woe` is ln(share of non-events / share of events), and `iv` is the difference of those shares times `woe`. Where a
-- bin lacks one class, 0.5 is added to both counts and the row is `adjusted`; if the sign then contradicts the
-- counts, `woe` is 0.
--
-- Example:
--     FROM woe_table('scored', defaulted, dti, groups := 5);
CREATE MACRO woe_table(
    source, outcome, value, groups := 10, cuts := NULL, special := [],
    segment := 'all'::ENUM('all', '_dc_'), weight := true
) AS TABLE
SELECT
    _dc_label(_dc_segment) AS segment, _dc_bin_label(kind, lower, upper, code, level) AS bin, lower, upper,
    cast_to_type(e + m, zero) AS n, cast_to_type(e, zero) AS events, e / (e + m) AS event_rate, woe, iv,
    e = 0 OR m = 0 AS adjusted
FROM _dc_woe_bins(source, outcome, value, segment, weight, groups, cuts, special)
WHERE kind <> 'excluded'
ORDER BY _dc_segment ASC NULLS LAST, kind ASC, lower ASC NULLS FIRST, level ASC, code ASC;
