-- Binning any value, for PSI and weight of evidence.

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
    kind = 'number' AND all_edges IS NOT NULL AS is_interval,
    CASE WHEN is_interval THEN all_edges[place::BIGINT] WHEN kind = 'number' THEN place END AS lower,
    CASE WHEN is_interval THEN all_edges[place::BIGINT + 1] ELSE lower END AS upper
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
