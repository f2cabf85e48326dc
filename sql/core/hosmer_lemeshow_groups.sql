-- The two rules for forming Hosmer-Lemeshow groups.

-- Where SAS starts the group after the one that starts at `start`. `edges` holds the weight below each
-- block, and the total. The block that reaches the target stays unless it overshoots by over half itself.
CREATE MACRO _dc_next_start(edges, start, target) AS list_transform(
    [_dc_position(edges, start + target, false)],
    lambda _dc_j: CASE
        WHEN edges[_dc_j] > start
            AND edges[_dc_j] + floor(round(edges[_dc_j + 1] - edges[_dc_j], 7) / 2) > start + target + 1e-8
        THEN edges[_dc_j]
        ELSE coalesce(edges[_dc_j + 1], edges[-1])
    END)[1];

-- One row per group beside the segment's totals, or beside NULLs if it has no usable row.
CREATE MACRO _dc_hosmer_lemeshow_groups(source, outcome, score, segment, weight, groups, method) AS TABLE
WITH _dc_stored AS MATERIALIZED (
    SELECT * EXCLUDE (_dc_extra)
    FROM _dc_rows(source, outcome, score, segment, weight, why := 'Convert points to probabilities first.',
        checks := _dc_check_groups(groups)
            AND _dc_require(method IN ('sas', 'quantile'),
                concat('method must be ''sas'' or ''quantile'', not ''', method, '''.')))
),
_dc_all AS NOT MATERIALIZED (SELECT *, _dc_score AS _dc_extra FROM _dc_stored),
_dc_ordered AS MATERIALIZED (
    SELECT * REPLACE (round(below, 7) AS below, round(all_size, 7) AS all_size)
    FROM _dc_blocks('_dc_all', groups, drifts := method = 'sas')
),
_dc_sums AS (FROM _dc_totals('_dc_ordered')),
_dc_bounds AS (
    SELECT
        _dc_segment, list_append(list_sort(list(below), 'ASC'), any_value(all_size)) AS edges, any_value(all_size) AS n,
        greatest(floor(n / groups::DOUBLE + 0.5), 0.5) - 1e-9 AS target
    FROM _dc_ordered
    WHERE low IS NOT NULL
    GROUP BY _dc_segment
    HAVING _dc_require(n >= groups::DOUBLE OR NOT bool_or(has_fractions), concat(
        'The weights are fractions that add up to ', n, ', less than the number of groups, so they look like shares. ',
        'The test needs frequencies: multiply them by the number of loans.'))
),
-- The weight below each group but the first.
_dc_starts AS (
    SELECT _dc_segment, CASE method
        -- A last group of under half the usual size joins the one before.
        WHEN 'sas' THEN list_transform([list_filter(
            list_reduce(
                list_transform(range(groups::BIGINT - 1), lambda _dc_g: [0e0]),
                lambda _dc_s, _dc_g: list_append(_dc_s, _dc_next_start(edges, _dc_s[-1], target)), [0e0]),
            lambda _dc_s: _dc_s > 0 AND _dc_s < n)],
            lambda _dc_s: CASE WHEN n - _dc_s[-1] < n / (2 * groups::DOUBLE) THEN _dc_s[:-2] ELSE _dc_s END)[1]
        -- Type 7 quantile k stands at position (n - 1) k / groups, from 0. One at the lowest score cuts nothing.
        ELSE list_transform(
            list_filter(list_transform(range(1, groups::BIGINT), lambda _dc_k: (n - 1) * _dc_k / groups::DOUBLE),
                lambda _dc_h: _dc_h > edges[2] - 1),
            lambda _dc_h: edges[_dc_position(edges, _dc_h, true) + 1])
    END AS starts
    FROM _dc_bounds
),
_dc_assigned AS (
    SELECT o.*, _dc_position(starts, below, true) AS group_key
    FROM _dc_ordered o JOIN _dc_starts s ON o._dc_segment IS NOT DISTINCT FROM s._dc_segment
    WHERE low IS NOT NULL
),
_dc_groups AS (
    SELECT
        _dc_segment, row_number() OVER (PARTITION BY _dc_segment ORDER BY group_key ASC) AS bin,
        _dc_shown(min(low), any_value(is_float)) AS min_score, _dc_shown(max(high), any_value(is_float)) AS max_score,
        sum(size)::DOUBLE AS size, sum(events)::DOUBLE AS events, sum(nonevents)::DOUBLE AS nonevents,
        fsum(amount) AS expected,
        -- Held within what the scores allow, so that rounding cannot make it 0 or negative.
        least(greatest(sum(size) - expected, sum(size * (1 - high))), sum(size * (1 - low))) AS unexpected
    FROM _dc_assigned
    GROUP BY _dc_segment, group_key
)
FROM _dc_with_totals('_dc_sums', '_dc_groups');
