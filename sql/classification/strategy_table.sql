-- What each cutoff approves, loses and earns. Predicted events are declined.
--
-- - `groups`: how many quantile cutoffs to aim for, at most 1,000.
-- - `exposure`, `lgd`, `margin`: expressions for the amount lent, the share of it lost on an event, and the share
--   earned otherwise. NULL in any of them is an error.
-- - `event_is_bad`: the event must be the bad outcome. A source with over 60% events is refused unless this is true.
--
-- Columns: `segment, cutoff, approval_rate, approved, bad_rate, loss, profit`. The last row approves all, and its
-- cutoff is NULL.
--
-- `loss` is lgd * exposure over approved events, and `profit` is margin * exposure over approved non-events, less
-- `loss`.
--
-- Example:
--     FROM strategy_table('scored', defaulted, probability, exposure := amount, lgd := 0.6, margin := 0.08);
CREATE MACRO strategy_table(
    source, outcome, score, groups := 20, exposure := 1, lgd := 1, margin := 0, event_is_bad := false,
    segment := 'all'::ENUM('all', '_dc_'), weight := true, direction := 'higher'
) AS TABLE
WITH _dc_priced AS (
    SELECT
        *, _dc_printed(_dc_extra['e']) * _dc_printed(_dc_extra['l']) AS lost,
        _dc_printed(_dc_extra['e']) * _dc_printed(_dc_extra['m']) AS earned
    FROM _dc_rows(source, outcome, score, segment, weight, extra := {'e': exposure, 'l': lgd, 'm': margin},
        checks := _dc_check_groups(groups) AND _dc_check_direction(direction))
),
_dc_all AS MATERIALIZED (
    SELECT * EXCLUDE (lost, earned) REPLACE (CASE WHEN events > 0 THEN lost ELSE earned END AS _dc_extra)
    FROM _dc_priced
    WHERE _dc_require(_dc_score IS NULL OR isfinite(lost + earned), 'exposure, lgd and margin must be finite numbers '
        || 'in every row, not NULL. Column names go unquoted; fill gaps with coalesce(amount, 0), or filter them out.')
),
_dc_strategies AS (
    SELECT
        *, lead(CASE WHEN direction = 'lower' THEN max_score ELSE min_score END) OVER safest_first AS first_declined,
        sum(size) OVER safest_first AS accepted, sum(events) OVER safest_first AS bad,
        sum(event_amount) OVER safest_first AS loss, sum(nonevent_amount) OVER safest_first AS income,
        sum(events) OVER () / sum(size) OVER () AS overall_rate
    FROM _dc_score_bins('_dc_all', groups, direction)
    WINDOW safest_first AS (PARTITION BY _dc_segment ORDER BY bin DESC)
)
SELECT
    _dc_label(_dc_segment) AS segment, first_declined AS cutoff, _dc_share(accepted, total) AS approval_rate,
    cast_to_type(accepted, zero) AS approved, bad / accepted AS bad_rate, loss, income - loss AS profit
FROM _dc_strategies
WHERE _dc_require(event_is_bad OR overall_rate <= 0.6, concat(
    round(100 * overall_rate, 1), '% of the loans are events, so the event looks like the good outcome, and the best ',
    'applicants would be declined. Turn the outcome round, as in repaid = 0, and the score with it (1 - score, or the ',
    'other direction). If the event really is the bad outcome, pass event_is_bad := true.'))
ORDER BY _dc_segment ASC NULLS LAST, bin DESC;
