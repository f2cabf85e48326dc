-- Exact quantile groups without sorting the rows. A histogram finds where the cuts can fall; only
-- the buckets there are opened into distinct scores, and the rest stay whole.

-- Whether a bucket that ends at `upto` may hold cut k, which lies within 1 + k * drift of k * stride.
CREATE MACRO _dc_is_near_cut(upto, size, stride, drift) AS
    stride <= drift OR floor((upto + 1) / (stride - drift)) >= greatest(ceil((upto - size - 1) / (stride + drift)), 1);

-- `counted` names a CTE of stored checked rows, which are read three times. Their _dc_extra is an amount
-- to add up for each class.
-- Gives runs of scores from `low` to `high`, in order, with the weight `below` each. A run near one of
-- the `groups` quantiles is a single score. Under `drifts`, as in SAS's rule, each cut may be a block
-- further off than the last. Rows with no score make one run, whose `low` is NULL.
CREATE MACRO _dc_blocks(counted, groups, drifts := false) AS TABLE
WITH _dc_scale AS MATERIALIZED (
    SELECT
        min(_dc_score) / 2 AS origin,
        greatest(max(_dc_score) / 2 - origin, 1e-300) AS width,
        -- More buckets make a longer histogram, fewer make more rows to open: the square root balances them.
        ceil(CASE WHEN drifts THEN 4 ELSE 1 END
            * sqrt(count(*) * groups::DOUBLE / greatest(approx_count_distinct(_dc_segment), 1))) AS buckets
    FROM query_table(counted)
),
-- Buckets narrow towards both ends, where skewed scores crowd. sqrt rounds exactly, so their order is the scores'.
_dc_placed AS NOT MATERIALIZED (
    SELECT * EXCLUDE (along), ((sqrt(along) - sqrt(1 - along)) * buckets)::INTEGER AS bucket
    FROM (SELECT k.*, buckets, (_dc_score / 2 - origin) / width AS along FROM query_table(counted) k, _dc_scale)
),
_dc_histogram AS MATERIALIZED (FROM _dc_runs('_dc_placed', bucket)),
_dc_located AS (
    SELECT
        *, sum(size) OVER (PARTITION BY _dc_segment ORDER BY low ASC) AS upto,
        sum(size) OVER whole / groups::DOUBLE AS stride, drifts::INTEGER * (max(size) OVER whole + 1) AS worst_drift,
        count(low) OVER whole <= groups::DOUBLE AS are_few
    FROM (SELECT *, CASE WHEN low IS NULL THEN 0 ELSE events + nonevents END AS size FROM _dc_histogram)
    WINDOW whole AS (PARTITION BY _dc_segment)
),
-- Only a bucket that may hold a cut can push the next one off, so the largest of those is a tighter bound.
_dc_marked AS MATERIALIZED (
    SELECT *, low < high AND (are_few OR _dc_is_near_cut(upto, size, stride, drift)) AS is_opened
    FROM (
        SELECT *, drifts::INTEGER * max(CASE WHEN _dc_is_near_cut(upto, size, stride, worst_drift) THEN size + 1 END)
            OVER (PARTITION BY _dc_segment) AS drift
        FROM _dc_located)
),
_dc_opened AS (
    FROM _dc_placed p SEMI JOIN (FROM _dc_marked WHERE is_opened) m
        ON p.bucket = m.bucket AND p._dc_segment IS NOT DISTINCT FROM m._dc_segment
),
_dc_mixed AS (
    SELECT * EXCLUDE (size, upto, stride, worst_drift, are_few, drift, is_opened)
    FROM _dc_marked WHERE is_opened IS NOT true
    UNION ALL
    FROM _dc_runs('_dc_opened', _dc_score)
)
SELECT
    *, low AS _dc_score, CASE WHEN low IS NULL THEN 0 ELSE events + nonevents END AS size,
    coalesce(sum(size) OVER (upward ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0)::DOUBLE AS below,
    (sum(size) OVER whole)::DOUBLE AS all_size, count(low) OVER whole AS blocks, row_number() OVER upward AS place
FROM _dc_mixed
WINDOW upward AS (PARTITION BY _dc_segment ORDER BY low ASC NULLS LAST),
    whole AS (upward ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING);

CREATE MACRO _dc_runs(placed, run) AS TABLE
SELECT
    _dc_segment, is_float, any_value(bucket) AS bucket, min(_dc_score) AS low, max(_dc_score) AS high,
    bool_or(typeof(events) = 'DOUBLE' AND events + nonevents <> floor(events + nonevents)) AS has_fractions,
    sum(events * _dc_extra) AS event_amount, sum(nonevents * _dc_extra) AS nonevent_amount,
    _dc_sum(events) AS events, _dc_sum(nonevents) AS nonevents
FROM (SELECT *, run AS _dc_run FROM query_table(placed))
GROUP BY _dc_segment, is_float, _dc_run;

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
_dc_bins AS (
    SELECT
        _dc_segment, row_number() OVER (PARTITION BY _dc_segment ORDER BY _dc_sign(direction) * min(low) DESC) AS bin,
        _dc_shown(min(low), any_value(is_float)) AS min_score, _dc_shown(max(high), any_value(is_float)) AS max_score,
        sum(size)::DOUBLE AS size, sum(events)::DOUBLE AS events,
        sum(event_amount) AS event_amount, sum(nonevent_amount) AS nonevent_amount
    FROM (SELECT *, _dc_bin_key(groups, below, all_size, blocks, place) AS bin_key FROM _dc_ordered
        WHERE low IS NOT NULL)
    GROUP BY _dc_segment, bin_key
)
FROM _dc_with_totals('_dc_sums', '_dc_bins') WHERE bin IS NOT NULL;
