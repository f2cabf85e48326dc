-- Exact quantile groups without sorting the rows. A histogram finds where the cuts can fall; only
-- the buckets there are opened into distinct scores, and the rest stay whole.

-- Whether a bucket that ends at `upto` may hold cut k, which lies within 1 + k * drift of k * stride.
CREATE MACRO _dc_is_near_cut(upto, size, stride, drift) AS
    stride <= drift OR floor((upto + 1) / (stride - drift)) >= greatest(ceil((upto - size - 1) / (stride + drift)), 1);

-- One row per segment and `run` of scores. The planner drops the sums that a caller does not read.
CREATE MACRO _dc_runs(placed, run) AS TABLE
SELECT
    _dc_segment, run AS run_key, min(_dc_score) AS low, max(_dc_score) AS high,
    sum((events + nonevents) * _dc_extra) AS amount,
    sum(events * _dc_extra) AS event_amount, sum(nonevents * _dc_extra) AS nonevent_amount,
    typeof(sum(events)) = 'DOUBLE' AND bool_or((events + nonevents) % 1 <> 0) AS has_fractions,
    CASE WHEN _dc_is_one_loan(any_value(events)) THEN count(*) - _dc_sum(events) ELSE _dc_sum(nonevents) END
        AS nonevents,
    _dc_sum(events) AS events
FROM query_table(placed)
GROUP BY 1, 2;

-- `counted` names a CTE of stored checked rows, which are read four times. Their _dc_extra is an amount to add up.
-- Gives runs of scores from `low` to `high`, in order, with the weight `below` each. A run near one of
-- the `groups` quantiles is a single score. Under `drifts`, as in SAS's rule, each cut may be half a block
-- further off than the last. Rows with no score make one run, whose `low` is NULL.
CREATE MACRO _dc_blocks(counted, groups, drifts := false) AS TABLE
WITH _dc_scale AS MATERIALIZED (FROM _dc_bucket_scale(counted, groups, drifts)),
-- Buckets widen away from the anchor. Each step keeps the scores' order however it rounds.
_dc_placed AS NOT MATERIALIZED (
    SELECT k.*, sign(_dc_score - anchor) * (2 * buckets - buckets * near / (abs(_dc_score - anchor) + near)
        - buckets * far / (abs(_dc_score - anchor) + far))::INTEGER AS bucket
    FROM query_table(counted) k, _dc_scale
),
_dc_located AS (
    SELECT
        *, CASE WHEN low IS NULL THEN 0 ELSE events + nonevents END::DOUBLE AS size,
        drifts::INTEGER * (size / 2 + 2) AS push,
        sum(size) OVER (PARTITION BY _dc_segment ORDER BY low ASC) AS upto,
        sum(size) OVER whole / groups::DOUBLE AS stride, max(push) OVER whole AS worst_drift,
        count(low) OVER whole <= groups::DOUBLE AS are_few
    FROM _dc_runs('_dc_placed', bucket)
    WINDOW whole AS (PARTITION BY _dc_segment)
),
-- Only a bucket that may hold a cut can push the next one off, so the largest of those is a tighter bound.
_dc_marked AS MATERIALIZED (
    SELECT
        *, max(CASE WHEN _dc_is_near_cut(upto, size, stride, worst_drift) THEN push END)
            OVER (PARTITION BY _dc_segment) AS drift,
        low < high AND (are_few OR _dc_is_near_cut(upto, size, stride, drift)) AS is_opened
    FROM _dc_located
),
_dc_opened AS (
    FROM _dc_placed p SEMI JOIN (FROM _dc_marked WHERE is_opened) m
        ON p.bucket = m.run_key AND p._dc_segment IS NOT DISTINCT FROM m._dc_segment
),
_dc_mixed AS (
    SELECT * EXCLUDE (size, push, upto, stride, worst_drift, are_few, drift, is_opened)
    FROM _dc_marked WHERE is_opened IS NOT true
    UNION ALL
    FROM _dc_runs('_dc_opened', _dc_score)
)
SELECT
    *, low AS _dc_score, CASE WHEN low IS NULL THEN 0 ELSE events + nonevents END AS size,
    coalesce(sum(size) OVER (upward ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0)::DOUBLE AS below,
    (sum(size) OVER whole)::DOUBLE AS all_size, count(low) OVER whole AS blocks, row_number() OVER upward AS place,
    (SELECT from_float FROM _dc_scale) AS is_float
FROM _dc_mixed
WINDOW upward AS (PARTITION BY _dc_segment ORDER BY low ASC NULLS LAST),
    whole AS (upward ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING);
