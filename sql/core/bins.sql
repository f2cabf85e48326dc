-- Binning any value, for PSI and weight of evidence.

-- The kinds of bin, in the order that they are shown. 'excluded' holds the rows that are left out.
CREATE MACRO _dc_kind(name) AS name::ENUM('number', 'level', 'special', 'missing', 'excluded');

-- Checked rows with their `kind`. A number or special code is in `x`, and a value of another type in `level`.
CREATE MACRO _dc_values(source, outcome, value, segment, weight, groups, cuts, special) AS TABLE
WITH _dc_typed_values AS (
    SELECT
        *, _dc_is_number(_dc_extra) AND typeof(_dc_extra) <> 'BOOLEAN' AS is_number,
        CASE WHEN is_number THEN _dc_printed(_dc_extra) END AS number
    FROM _dc_rows(source, outcome, 0, segment, weight, extra := value, label := 'value',
        checks := _dc_check_groups(groups)
            AND _dc_require(cuts IS NULL OR _dc_all_finite(TRY_CAST(cuts AS DOUBLE[])),
                'cuts must be a list of finite numbers, with no NULL.')
            AND _dc_require(coalesce(len(TRY_CAST(cuts AS DOUBLE[])), 0) < 1000,
                'cuts make more than the limit of 1,000 groups.'))
    WHERE CASE
        WHEN is_number THEN _dc_require(_dc_all_finite(special), 'special must be a list of numbers, as in [-999].')
        ELSE _dc_require(cuts IS NULL,
            concat('cuts need a numeric value, not ', typeof(_dc_extra), '. Leave them out, or cast it.'))
    END
),
_dc_parted AS (
    SELECT
        *, CASE
            WHEN isfinite(number + _dc_score) THEN number
            WHEN isinf(number) THEN error('A value is infinite. Correct it, or make it NULL to count it as missing.')
        END AS x,
        -- A DOUBLE has no levels, so a byte will do for their NULLs. The wrapper spares the fields of a struct.
        replace_type({'_dc_v': CASE WHEN _dc_score IS NOT NULL AND NOT is_number THEN _dc_extra END},
            {'_dc_v': 0e0}, {'_dc_v': false})['_dc_v'] AS level
    FROM _dc_typed_values
)
SELECT _dc_segment, events, nonevents, x, level, CASE
    WHEN len(special) > 0 AND list_contains(_dc_sorted(special), x) THEN _dc_kind('special')
    WHEN x IS NOT NULL THEN _dc_kind('number')
    WHEN level IS NOT NULL THEN _dc_kind('level')
    WHEN _dc_score IS NOT NULL THEN _dc_kind('missing')
    ELSE _dc_kind('excluded')
END AS kind
FROM _dc_parted;

-- The rows of _dc_values, reduced to runs of numbers that lie in one bin, beside their segment's `edges`:
-- `cuts`, else the quantile cuts, else NULL for a bin per value.
CREATE MACRO _dc_cut(valued, groups, cuts, special) AS TABLE
WITH _dc_stored AS MATERIALIZED (FROM query_table(valued)),
_dc_numbers AS NOT MATERIALIZED (
    SELECT _dc_segment, false AS is_float, x AS _dc_score, events, nonevents, NULL::TINYINT AS _dc_extra
    FROM _dc_stored WHERE cuts IS NULL AND (len(special) = 0 OR kind <> _dc_kind('special'))
),
_dc_keyed AS MATERIALIZED (
    SELECT *, _dc_bin_key(groups, below, all_size, blocks, place) AS bin_key
    FROM _dc_blocks('_dc_numbers', groups) WHERE low IS NOT NULL
),
_dc_starts AS (
    SELECT _dc_segment, min(low) AS low FROM _dc_keyed WHERE blocks > groups::DOUBLE GROUP BY _dc_segment, bin_key
),
_dc_quantiles AS (SELECT _dc_segment, list_sort(list(low), 'ASC')[2:] AS edges FROM _dc_starts GROUP BY _dc_segment)
SELECT k._dc_segment, events, nonevents, _dc_kind('number') AS kind, low AS x, edges
FROM _dc_keyed k LEFT JOIN _dc_quantiles q ON k._dc_segment IS NOT DISTINCT FROM q._dc_segment
UNION ALL BY NAME
SELECT *, _dc_sorted(TRY_CAST(cuts AS DOUBLE[])) AS edges
FROM _dc_stored WHERE kind <> _dc_kind('number') OR cuts IS NOT NULL;

-- _dc_position(edges, x, true). The usual nine edges are spelled out, at a fifth of a lambda's cost.
CREATE MACRO _dc_slot(edges, x) AS CASE
    WHEN len(edges) = 9 THEN (x >= edges[1])::DOUBLE + (x >= edges[2])::DOUBLE + (x >= edges[3])::DOUBLE
        + (x >= edges[4])::DOUBLE + (x >= edges[5])::DOUBLE + (x >= edges[6])::DOUBLE
        + (x >= edges[7])::DOUBLE + (x >= edges[8])::DOUBLE + (x >= edges[9])::DOUBLE
    ELSE _dc_position(edges, x, true)
END;

-- One row per segment and bin, from values beside their `edges`. A bin is known by `kind`, `lower`, `upper`, `code`
-- and `level`. That of one number has it as both bounds.
CREATE MACRO _dc_binned(edged) AS TABLE
WITH _dc_counted AS (
    SELECT
        _dc_segment, kind, level,
        CASE WHEN kind = _dc_kind('number') AND edges IS NOT NULL THEN _dc_slot(edges, x) ELSE x END AS place,
        any_value(edges) AS all_edges, _dc_zero(any_value(events)) AS zero,
        sum(events)::DOUBLE AS e, sum(nonevents)::DOUBLE AS m
    FROM query_table(edged)
    GROUP BY _dc_segment, kind, level, place
)
SELECT
    *, CASE WHEN kind = 'special' THEN place END AS code,
    CASE WHEN kind = 'number' THEN CASE WHEN all_edges IS NULL THEN place ELSE all_edges[place::BIGINT] END END AS lower,
    CASE WHEN kind = 'number' AND all_edges IS NOT NULL THEN all_edges[place::BIGINT + 1] ELSE lower END AS upper
FROM _dc_counted;

CREATE MACRO _dc_text(x) AS regexp_replace((x + 0)::VARCHAR, '\.0$', '');

CREATE MACRO _dc_bin_label(kind, low, high, code, level) AS CASE
    WHEN low = high THEN _dc_text(low)
    WHEN kind = 'number'
        THEN concat(coalesce('[' || _dc_text(low), '(-inf'), ', ', coalesce(_dc_text(high), 'inf'), ')')
    ELSE coalesce(level::VARCHAR, _dc_text(code), 'missing')
END;

-- A bin's share of one side, beside its `other` count. Half a loan joins both where either is 0.
CREATE MACRO _dc_adjusted_share(size, other, total) AS
    _dc_ratio(size + CASE WHEN size = 0 OR other = 0 THEN 0.5 ELSE 0 END, total);
