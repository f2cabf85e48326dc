-- The population stability index: each segment's bins beside the baseline's, and their sum.

CREATE MACRO _dc_psi_bins(baseline, source, value, segment, weight, groups, cuts, special) AS TABLE
WITH _dc_then AS (FROM _dc_values(baseline, 0, value, 'all'::ENUM('all', '_dc_'), weight, groups, cuts, special)),
_dc_before AS MATERIALIZED (
    FROM _dc_own_bins('_dc_then', groups, cuts, special, has_events := false) WHERE kind <> 'excluded'
),
_dc_now AS (FROM _dc_values(source, 0, value, segment, weight, groups, cuts, special)),
_dc_after AS MATERIALIZED (
    FROM _dc_bins_between('_dc_now',
        coalesce(TRY_CAST(cuts AS DOUBLE[]), (SELECT list(upper) FROM _dc_before WHERE is_interval)))
),
_dc_sides AS (
    SELECT _dc_segment, kind, lower, upper, code, level, zero, 0e0 AS was, m AS size FROM _dc_after
    UNION ALL
    SELECT s._dc_segment, kind, lower, upper, code, level, s.zero, m, 0e0
    FROM _dc_before, (SELECT DISTINCT _dc_segment, zero FROM _dc_after) s
),
_dc_paired AS (
    SELECT
        _dc_segment, kind, lower, upper, code, level, any_value(zero) AS zero, sum(was) AS was, sum(size) AS size,
        sum(sum(was)) OVER whole AS was_total,
        sum(CASE WHEN kind <> 'excluded' THEN sum(size) ELSE 0 END) OVER whole AS total
    FROM _dc_sides
    GROUP BY _dc_segment, kind, lower, upper, code, level
    WINDOW whole AS (PARTITION BY _dc_segment)
    QUALIFY _dc_require(was_total > 0, 'The baseline has no usable rows. Check its name, filter and weights.')
        AND _dc_require(NOT (bool_or(kind = 'level') OVER whole AND bool_or(kind IN ('number', 'special')) OVER whole),
            'The value is a number in one table and not in the other. '
            || 'Cast it, or read the file with duckcredit.load_file.')
)
SELECT
    *, _dc_adjusted_share(size, was, total) AS share_now, _dc_adjusted_share(was, size, was_total) AS share_then,
    CASE WHEN kind <> 'excluded' THEN (share_now - share_then) * ln(share_now / share_then) END AS contribution
FROM _dc_paired;

CREATE MACRO _dc_psi(baseline, source, value, segment, weight, groups, cuts, special) AS TABLE
SELECT
    _dc_segment, cast_to_type(any_value(total), any_value(zero)) AS n, any_value(was_total) AS n_baseline,
    sum(CASE WHEN kind = 'excluded' THEN size ELSE 0 END)::BIGINT AS n_excluded, sum(contribution) AS psi,
    _dc_chi_square_sf(sum(contribution) / (_dc_ratio(1, any_value(total)) + 1 / any_value(was_total)),
        count(contribution) - 1) AS p_value
FROM _dc_psi_bins(baseline, source, value, segment, weight, groups, cuts, special)
GROUP BY _dc_segment;
