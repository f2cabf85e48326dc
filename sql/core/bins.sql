-- Binning any value, for PSI and weight of evidence.

-- Checked rows whose _dc_score is the value if it is an ordinary number. Otherwise it is NULL, and `level`
-- holds a special code or a value of another type, or is NULL too where the value is missing.
CREATE MACRO _dc_values(source, outcome, value, segment, weight, groups, cuts, special) AS TABLE
WITH _dc_typed_values AS (
    SELECT
        *, _dc_is_number(_dc_extra) AND typeof(_dc_extra) <> 'BOOLEAN' AS is_number,
        CASE WHEN is_number THEN _dc_printed(_dc_extra) END AS x,
        len(special) > 0 AND list_contains(_dc_sorted(special), x) AS is_special
    FROM _dc_rows(source, outcome, 0, segment, weight, extra := value, label := 'value',
        checks := _dc_check_groups(groups)
        AND _dc_require(cuts IS NULL OR _dc_all_finite(TRY_CAST(cuts AS DOUBLE[])),
            'cuts must be a list of finite numbers, with no NULL.')
        AND _dc_require(coalesce(len(TRY_CAST(cuts AS DOUBLE[])), 0) < 1000,
            'cuts make more than the limit of 1,000 groups.'))
    WHERE CASE
        WHEN isinf(x) THEN error('A value is infinite. Correct it, or make it NULL to count it as missing.')
        WHEN is_number THEN _dc_require(_dc_all_finite(special), 'special must be a list of numbers, as in [-999].')
        ELSE _dc_require(cuts IS NULL,
            concat('cuts need a numeric value, not ', typeof(_dc_extra), '. Leave them out, or cast it.'))
    END
)
SELECT
    _dc_segment, events, nonevents, _dc_score IS NULL AS is_excluded,
    CASE WHEN _dc_score IS NOT NULL AND isfinite(x) AND NOT is_special THEN x END AS number,
    CASE WHEN _dc_score IS NOT NULL AND is_special THEN x END AS code,
    CASE WHEN _dc_score IS NOT NULL AND NOT is_number THEN _dc_extra END AS level
FROM _dc_typed_values;

-- The rows of _dc_values, reduced to runs of numbers that lie in one bin, beside their segment's `edges`:
-- `cuts`, else the quantile cuts, else NULL for a bin per value.
CREATE MACRO _dc_cut(valued, groups, cuts) AS TABLE
WITH _dc_stored AS MATERIALIZED (FROM query_table(valued)),
_dc_numbers AS NOT MATERIALIZED (
    SELECT _dc_segment, false AS is_float, number AS _dc_score, events, nonevents, NULL::TINYINT AS _dc_extra
    FROM _dc_stored WHERE number IS NOT NULL AND cuts IS NULL
),
_dc_keyed AS MATERIALIZED (
    SELECT *, _dc_bin_key(groups, below, all_size, blocks, place) AS bin_key FROM _dc_blocks('_dc_numbers', groups)
),
_dc_quantiles AS (
    SELECT _dc_segment, list_sort(list(low), 'ASC')[2:] AS edges
    FROM (SELECT _dc_segment, min(low) AS low FROM _dc_keyed WHERE blocks > groups::DOUBLE
        GROUP BY _dc_segment, bin_key)
    GROUP BY _dc_segment
)
SELECT k._dc_segment, events, nonevents, false AS is_excluded, low AS number, edges
FROM _dc_keyed k LEFT JOIN _dc_quantiles q ON k._dc_segment IS NOT DISTINCT FROM q._dc_segment
UNION ALL BY NAME
SELECT *, _dc_sorted(TRY_CAST(cuts AS DOUBLE[])) AS edges
FROM _dc_stored WHERE number IS NULL OR cuts IS NOT NULL;

-- _dc_position(edges, x, true). The usual nine edges are spelled out, at a third of a lambda's cost.
CREATE MACRO _dc_slot(edges, x) AS CASE
    WHEN x < edges[5] THEN CASE
        WHEN x < edges[2] THEN (x >= edges[1])::BIGINT
        ELSE 2 + (x >= edges[3])::BIGINT + (x >= edges[4])::BIGINT
    END
    WHEN x < edges[7] THEN 5 + (x >= edges[6])::BIGINT
    WHEN len(edges) = 9 THEN 7 + (x >= edges[8])::BIGINT + (x >= edges[9])::BIGINT
    ELSE _dc_position(edges, x, true)
END;

-- One row per segment and bin, from values beside their `edges`. A bin is known by `lower`, `upper`, `code`
-- and `level`, and `kind`: 1 an interval, 2 one number, 3 another value, 4 a special code, 5 missing, 6 left out.
CREATE MACRO _dc_binned(edged) AS TABLE
WITH _dc_counted AS (
    SELECT
        _dc_segment, is_excluded, code, level,
        CASE WHEN edges IS NULL THEN number END AS single,
        CASE WHEN number IS NOT NULL AND edges IS NOT NULL THEN _dc_slot(edges, number) END AS slot,
        any_value(edges) AS all_edges, _dc_zero(any_value(events)) AS zero, sum(events)::DOUBLE AS e, sum(nonevents)::DOUBLE AS m
    FROM query_table(edged)
    GROUP BY _dc_segment, is_excluded, code, level, single, slot
)
SELECT
    _dc_segment, zero, e, m, code, level,
    CASE WHEN is_excluded THEN 6 WHEN slot IS NOT NULL THEN 1 WHEN single IS NOT NULL THEN 2
        WHEN level IS NOT NULL THEN 3 WHEN code IS NOT NULL THEN 4 ELSE 5 END AS kind,
    coalesce(single, all_edges[slot]) AS lower, coalesce(single, all_edges[slot + 1]) AS upper
FROM _dc_counted;

CREATE MACRO _dc_text(x) AS regexp_replace((x + 0)::VARCHAR, '\.0$', '');

CREATE MACRO _dc_bin_label(kind, low, high, code, level) AS CASE kind
    WHEN 1 THEN concat(coalesce('[' || _dc_text(low), '(-inf'), ', ', coalesce(_dc_text(high), 'inf'), ')')
    WHEN 2 THEN _dc_text(low)
    WHEN 3 THEN level::VARCHAR
    WHEN 4 THEN _dc_text(code)
    ELSE 'missing'
END;

-- A bin's share of one side, beside its `other` count. Half a loan joins both where either is 0.
CREATE MACRO _dc_adjusted_share(size, other, total) AS
    _dc_ratio(size + CASE WHEN size = 0 OR other = 0 THEN 0.5 ELSE 0 END, total);
