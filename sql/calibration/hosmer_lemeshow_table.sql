-- Observed against expected events, in groups of ascending probability.
--
-- - `groups`: how many to aim for, at most 1,000. Equal scores are never split, so fewer may form.
-- - `method`: 'sas' is PROC LOGISTIC's rule, and 'quantile' that of R's `hoslem.test`.
--
-- Columns: `segment, bin, min_score, max_score, n, observed_events, expected_events, observed_nonevents,
-- expected_nonevents, observed_rate, expected_rate`.
--
-- Under 'sas', with N loans and G groups the target size is T = floor(N / G + 0.5). A block of f equal scores joins
-- the current group of c loans if c < T and c + floor(f / 2) <= T, or if that is group G. A last group under N / (2 G)
-- joins the one before. Under 'quantile', the cuts are the type 7 quantiles and intervals are closed on the right.
--
-- Example:
--     FROM hosmer_lemeshow_table('scored', defaulted, probability);
CREATE MACRO hosmer_lemeshow_table(
    source, outcome, score, groups := 10, method := 'sas', segment := 'all'::ENUM('all', '_dc_'), weight := true
) AS TABLE
SELECT
    _dc_label(_dc_segment) AS segment, bin, min_score, max_score, cast_to_type(size, zero) AS n,
    cast_to_type(events, zero) AS observed_events, expected AS expected_events,
    cast_to_type(nonevents, zero) AS observed_nonevents, unexpected AS expected_nonevents,
    events / size AS observed_rate, expected / size AS expected_rate
FROM _dc_hosmer_lemeshow_groups(source, outcome, score, segment, weight, groups, method)
WHERE bin IS NOT NULL
ORDER BY _dc_segment ASC NULLS LAST, bin ASC;
