-- The AUC and its variance, by DeLong, DeLong and Clarke-Pearson (1988).

-- DeLong's variance for p events and q non-events, from the mean placement and each class's sum of squared
-- placements, in loans. What is left of a square by rounding alone is 0.
CREATE MACRO _dc_delong_variance(p, q, mean, event_squares, nonevent_squares) AS CASE WHEN p >= 2 AND q >= 2 THEN
    _dc_rest(event_squares / (p * q * q), mean * mean) / (p - 1)
    + _dc_rest(nonevent_squares / (q * p * p), mean * mean) / (q - 1)
END;

-- One row per segment of _dc_steps: the totals, the AUC and DeLong's variance of it. An event's placement
-- is the share of non-events that it outranks, ties counting half, and the other way round for a
-- non-event. The AUC is the mean of either, and its variance comes from theirs.
CREATE MACRO _dc_delong(steps) AS TABLE
WITH _dc_sums AS (FROM _dc_step_totals(steps)),
_dc_placed AS (
    SELECT *, _dc_rest(all_nonevents, fp) AS lower_nonevents, lower_nonevents + nonevents * 0.5e0 AS outranked
    FROM _dc_with_totals('_dc_sums', steps)
),
_dc_moments AS (
    SELECT
        _dc_segment, any_value(all_events) AS p, any_value(all_nonevents) AS q,
        any_value(n_excluded) AS n_excluded, any_value(zero) AS zero, any_value(is_float) AS is_float,
        _dc_ratio(fsum(events * outranked), p * q) AS area,
        fsum(events * outranked * outranked) AS event_squares,
        -- Summed by parts, so that the non-events between steps need no rows: each step raises the
        -- squared placement of those below it, and by less of those tied with it.
        fsum(events * (lower_nonevents * (2 * tp - events) + nonevents * (tp - 0.75e0 * events))) AS nonevent_squares,
        max(abs(tp * all_nonevents - fp * all_events)) AS gap_at,
        max(abs((tp - events) * all_nonevents - (fp - nonevents) * all_events)) AS gap_above
    FROM _dc_placed
    GROUP BY _dc_segment
)
SELECT
    _dc_segment, p AS all_events, q AS all_nonevents, n_excluded, zero, is_float,
    CASE WHEN area > 1 THEN 1 ELSE area END AS auc,
    _dc_delong_variance(p, q, area, event_squares, nonevent_squares) AS variance,
    greatest(gap_at, gap_above) AS widest_gap
FROM _dc_moments;
