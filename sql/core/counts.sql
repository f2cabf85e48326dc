-- Counting checked rows. `counted` names a CTE with the columns of _dc_rows.

-- One row per segment and distinct score.
CREATE MACRO _dc_by_score(counted) AS TABLE
SELECT
    _dc_segment, _dc_score, any_value(is_float) AS is_float,
    _dc_sum(events) AS events, _dc_sum(nonevents) AS nonevents
FROM query_table(counted)
GROUP BY _dc_segment, _dc_score;

-- One row per segment. Sums are DOUBLE, as their products overflow integers; `zero` has the type of counts.
CREATE MACRO _dc_totals(counted) AS TABLE
SELECT
    _dc_segment,
    sum(events)::DOUBLE AS all_events,
    sum(CASE WHEN _dc_score IS NULL THEN 0 ELSE nonevents END)::DOUBLE AS all_nonevents,
    all_events + all_nonevents AS total,
    sum(CASE WHEN _dc_score IS NULL THEN nonevents ELSE 0 END)::BIGINT AS n_excluded,
    _dc_zero(any_value(events)) AS zero, any_value(is_float) AS is_float
FROM query_table(counted)
GROUP BY _dc_segment;

-- Each segment's totals beside its rows of `details`, or beside NULLs if it has none.
CREATE MACRO _dc_with_totals(totals, details) AS TABLE
SELECT t.*, d.* EXCLUDE (_dc_segment)
FROM query_table(totals) t LEFT JOIN query_table(details) d ON t._dc_segment IS NOT DISTINCT FROM d._dc_segment;

-- The share of the ROC curve's length, up and across, that `e` events and `m` non-events make.
CREATE MACRO _dc_curve_share(e, m, all_e, all_m) AS
    (coalesce(_dc_ratio(e, all_e), _dc_ratio(m, all_m)) + coalesce(_dc_ratio(m, all_m), _dc_ratio(e, all_e))) / 2;
