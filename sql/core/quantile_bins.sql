-- From the runs of _dc_blocks to quantile bins.

-- Which bin a row of _dc_blocks is in, as a key that ascends. Few distinct values are a bin each. Otherwise
-- a bin ends with the value that holds a quantile, and the largest value stands alone if it holds one.
CREATE MACRO _dc_bin_key(groups, below, all_size, blocks, place) AS CASE
    WHEN blocks <= groups::DOUBLE THEN place
    ELSE least(floor(round(below * groups::DOUBLE / all_size, 11)) + (place = blocks)::INTEGER, groups::DOUBLE - 1)
END;

-- The quantile bins of a score with their totals, numbered from the most event-like.
CREATE MACRO _dc_score_bins(counted, groups, direction) AS TABLE
WITH _dc_ordered AS MATERIALIZED (FROM _dc_blocks(counted, groups)),
_dc_sums AS (FROM _dc_totals('_dc_ordered')),
_dc_keyed AS (
    SELECT *, _dc_bin_key(groups, below, all_size, blocks, place) AS bin_key FROM _dc_ordered WHERE low IS NOT NULL
),
_dc_bins AS (
    SELECT
        _dc_segment, row_number() OVER (PARTITION BY _dc_segment ORDER BY _dc_sign(direction) * min(low) DESC) AS bin,
        _dc_shown(min(low), any_value(is_float)) AS min_score, _dc_shown(max(high), any_value(is_float)) AS max_score,
        sum(size)::DOUBLE AS size, sum(events)::DOUBLE AS events,
        sum(event_amount) AS event_amount, sum(nonevent_amount) AS nonevent_amount
    FROM _dc_keyed
    GROUP BY _dc_segment, bin_key
)
FROM _dc_with_totals('_dc_sums', '_dc_bins') WHERE bin IS NOT NULL;
