-- Binning any value, for PSI and weight of evidence.

-- Both ways of binning give one row per segment and bin, with its events `e` and non-events `m`. A bin is known by
-- `kind`, `lower`, `upper`, `code` and `level`. That of one number is no interval, and has it as both bounds.

-- The rows of _dc_values between known `cuts`, or by value if those are NULL.
CREATE MACRO _dc_bins_between(valued, cuts) AS TABLE
WITH _dc_cuts AS MATERIALIZED (
    SELECT
        edges, _dc_padded(edges) AS for_doubles,
        _dc_padded(list_transform(edges, lambda _dc_e: _dc_float_edge(_dc_e))) AS for_floats
    FROM (SELECT _dc_sorted(TRY_CAST(cuts AS DOUBLE[]))::DOUBLE[] AS edges)
),
_dc_edged AS (
    SELECT *, CASE WHEN _dc_is_float(level) THEN for_floats ELSE for_doubles END AS thresholds
    FROM query_table(valued), _dc_cuts
),
-- `place` is the number of an interval, or else the value itself.
_dc_counted AS (
    SELECT
        _dc_segment, kind, level,
        CASE WHEN kind = _dc_kind('number') AND edges IS NOT NULL THEN _dc_slot(thresholds, x) ELSE x END AS place,
        _dc_zero(any_value(events)) AS zero, sum(events)::DOUBLE AS e, sum(nonevents)::DOUBLE AS m
    FROM _dc_edged
    GROUP BY _dc_segment, kind, level, place
)
SELECT
    _dc_segment, kind, level, zero, e, m, kind = 'number' AND edges IS NOT NULL AS is_interval,
    CASE WHEN kind = 'special' THEN number END AS code,
    CASE WHEN is_interval THEN edges[place::BIGINT] WHEN kind = 'number' THEN number END AS lower,
    CASE WHEN is_interval THEN edges[place::BIGINT + 1] ELSE lower END AS upper
FROM (SELECT *, _dc_shown(place, _dc_is_float(level)) AS number FROM _dc_counted), _dc_cuts;

-- The same between `cuts` if there are any, else between each segment's own quantiles.
CREATE MACRO _dc_own_bins(valued, groups, cuts, special, has_events := true) AS TABLE
WITH _dc_stored AS MATERIALIZED (FROM query_table(valued)),
-- Each stored column costs a twentieth of the time, and the planner drops one that nothing reads. So what the
-- types already tell is not read.
_dc_restored AS NOT MATERIALIZED (
    SELECT
        _dc_segment, x, kind, CASE WHEN NOT _dc_is_quantity(level) THEN level END AS level,
        CASE WHEN has_events THEN events ELSE 0::TINYINT END AS events,
        CASE
            WHEN NOT _dc_is_one_loan(events) THEN nonevents
            WHEN has_events THEN 1::TINYINT - events
            ELSE 1::TINYINT
        END AS nonevents
    FROM _dc_stored
),
_dc_numbers AS NOT MATERIALIZED (
    SELECT _dc_segment, _dc_is_float(level) AS is_float, x AS _dc_score, events, nonevents, NULL::TINYINT AS _dc_extra
    FROM _dc_restored WHERE cuts IS NULL AND (len(special) = 0 OR kind <> _dc_kind('special'))
),
_dc_others AS (FROM _dc_restored WHERE kind <> _dc_kind('number') OR cuts IS NOT NULL),
_dc_keyed AS (
    SELECT *, _dc_bin_key(groups, below, all_size, blocks, place) AS bin_key, blocks > groups::DOUBLE AS is_interval
    FROM _dc_blocks('_dc_numbers', groups) WHERE low IS NOT NULL
),
_dc_quantiles AS (
    SELECT
        _dc_segment, is_interval, _dc_shown(min(low), any_value(is_float)) AS start,
        _dc_zero(any_value(events)) AS zero, sum(events)::DOUBLE AS e, sum(nonevents)::DOUBLE AS m
    FROM _dc_keyed
    GROUP BY _dc_segment, is_interval, bin_key
)
SELECT
    * EXCLUDE (start), _dc_kind('number') AS kind,
    CASE WHEN NOT is_interval OR row_number() OVER by_start > 1 THEN start END AS lower,
    CASE WHEN is_interval THEN lead(start) OVER by_start ELSE start END AS upper
FROM _dc_quantiles
WINDOW by_start AS (PARTITION BY _dc_segment ORDER BY start ASC)
UNION ALL BY NAME
FROM _dc_bins_between('_dc_others', cuts);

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
