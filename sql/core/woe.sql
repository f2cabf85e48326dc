-- The bins of _dc_own_bins with their weight of evidence and information value.

CREATE MACRO _dc_woe_bins(source, outcome, value, segment, weight, groups, cuts, special) AS TABLE
WITH _dc_valued AS (FROM _dc_values(source, outcome, value, segment, weight, groups, cuts, special)),
_dc_shares AS (
    SELECT
        *, _dc_adjusted_share(e, m, sum(e) OVER whole) AS event_share,
        _dc_adjusted_share(m, e, sum(CASE WHEN kind <> 'excluded' THEN m END) OVER whole) AS nonevent_share,
        ln(nonevent_share / event_share) AS evidence
    FROM _dc_own_bins('_dc_valued', groups, cuts, special)
    WINDOW whole AS (PARTITION BY _dc_segment)
)
SELECT
    -- The half loan must not make a bin with no events look risky, or the reverse.
    *, CASE WHEN e = 0 AND evidence < 0 OR m = 0 AND evidence > 0 THEN 0 ELSE evidence END AS woe,
    abs((nonevent_share - event_share) * woe) AS iv
FROM _dc_shares;
