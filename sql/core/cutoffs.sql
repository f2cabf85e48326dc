-- The four cells at given cutoffs, in one scan and with no sort of the rows.

-- 0, step, ... 1. Each is the DOUBLE nearest its decimal: 3 * 0.1 would miss a score of 0.3.
CREATE MACRO _dc_grid(step) AS list_append(
    list_transform(
        range(ceil(1 / greatest(step::DOUBLE, 1e-5) - 1e-9)::BIGINT), lambda _dc_k: round(_dc_k * step::DOUBLE, 14)),
    1e0);

-- 1 or 0. A score equal to a cutoff lies above it, unless the comparison is strict or reversed (but not both).
CREATE MACRO _dc_lies_above(x, edge, direction, inclusive) AS
    (CASE WHEN inclusive = (direction = 'higher') THEN x >= edge ELSE x > edge END)::INTEGER;

-- `cuts` is an ascending list, and `step` its spacing if it is a grid.
CREATE MACRO _dc_cells(source, outcome, score, segment, weight, direction, inclusive, cuts, step, why, checks) AS TABLE
WITH _dc_input AS (
    SELECT *, _dc_double(s) AS x, list_transform(cuts, lambda _dc_c: _dc_narrowed(_dc_c, typeof(s) = 'FLOAT')) AS edges
    FROM _dc_read(source, outcome, score, segment, weight, checks := checks AND _dc_check_direction(direction)
        AND _dc_require(typeof(inclusive) = 'BOOLEAN' AND inclusive IS NOT NULL, 'inclusive must be true or false.'))
),
-- A sound score is replaced by the number of cutoffs that it lies above, scaled exactly into [0, 1].
-- Any other stays as it is, for the checks to see.
_dc_placed AS (
    SELECT *, CASE
        -- On a grid only the nearest cutoff needs a look.
        WHEN step IS NOT NULL THEN nearest + _dc_lies_above(x, edges[nearest + 1], direction, inclusive)
        WHEN len(edges) = 1 THEN _dc_lies_above(x, edges[1], direction, inclusive)
        ELSE _dc_position(edges, x, inclusive = (direction = 'higher'))::INTEGER
    END AS place
    FROM (
        SELECT *, CASE WHEN why IS NULL THEN isfinite(x) ELSE x BETWEEN 0 AND 1 END AS is_sound,
            TRY_CAST(x * (1 / step::DOUBLE) AS INTEGER) AS nearest
        FROM _dc_input)
),
_dc_bucketed AS (
    SELECT _dc_segment, y, w, weight_sign, CASE
        -- The last step of a grid may be a short one.
        WHEN abs(round(1 / step::DOUBLE) * step::DOUBLE - 1) > 1e-12 AND x = 1
            THEN (len(edges) - 1 + _dc_lies_above(1, 1, direction, inclusive)) * 2 ** -17
        WHEN is_sound THEN place * 2 ** -17
        ELSE x
    END AS s
    FROM _dc_placed
),
_dc_few AS (FROM _dc_merged('_dc_bucketed')),
_dc_sound_buckets AS (
    SELECT * REPLACE ((_dc_score * 2 ** 17)::INTEGER AS _dc_score) FROM _dc_checked('_dc_few', why := why)
),
_dc_buckets AS MATERIALIZED (FROM _dc_by_score('_dc_sound_buckets')),
_dc_cutoffs AS (SELECT unnest(list) AS _dc_cutoff, unnest(range(1, len(list) + 1)) AS place FROM (SELECT cuts AS list)),
_dc_flagged AS (
    SELECT
        t.*, c._dc_cutoff,
        coalesce(sum(b.events) OVER flagged, 0)::DOUBLE AS tp, coalesce(sum(b.nonevents) OVER flagged, 0)::DOUBLE AS fp
    FROM _dc_totals('_dc_buckets') t
    CROSS JOIN _dc_cutoffs c
    LEFT JOIN _dc_buckets b
        ON b._dc_segment IS NOT DISTINCT FROM t._dc_segment AND b._dc_score = c.place - (direction = 'lower')::INTEGER
    WINDOW flagged AS (PARTITION BY t._dc_segment ORDER BY _dc_sign(direction) * c.place DESC)
)
SELECT *, _dc_rest(all_nonevents, fp) AS tn, _dc_rest(all_events, tp) AS fn FROM _dc_flagged;

CREATE MACRO _dc_cells_at(source, outcome, score, segment, weight, direction, inclusive, cutoff) AS TABLE
-- The cutoff is bound first. Inside _dc_read, DuckDB would take a subquery of best_cutoff for recursion.
WITH _dc_option AS MATERIALIZED (
    SELECT
        given::VARCHAR = 'default' AS is_default, CASE WHEN is_default THEN 0.5 ELSE _dc_printed(given) END AS number
    FROM (SELECT cutoff AS given)
)
FROM _dc_cells(
    source, outcome, score, segment, weight, direction, inclusive, (SELECT [number] FROM _dc_option), NULL,
    (SELECT CASE WHEN is_default THEN 'For points, give a cutoff in their units, as in cutoff := 600.' END
        FROM _dc_option),
    (SELECT _dc_require(isfinite(number), 'cutoff must be a finite number, not NULL or text. Leave it out for 0.5.')
        FROM _dc_option));

-- The metrics of the cells in the CTE that `cells` names.
CREATE MACRO _dc_metrics(cells) AS TABLE
SELECT
    _dc_label(_dc_segment) AS segment, _dc_cutoff AS cutoff, cast_to_type(total, zero) AS n, n_excluded,
    cast_to_type(c.tp, zero) AS tp, cast_to_type(c.fp, zero) AS fp,
    cast_to_type(c.tn, zero) AS tn, cast_to_type(c.fn, zero) AS fn,
    _dc_ratio(c.tp + c.tn, total) AS accuracy,
    _dc_ratio(greatest(all_events, all_nonevents), total) AS baseline_accuracy,
    _dc_ratio(c.tp, c.tp + c.fn) AS sensitivity,
    _dc_ratio(c.tn, c.tn + c.fp) AS specificity,
    _dc_ratio(c.tp, c.tp + c.fp) AS precision,
    sensitivity AS recall,
    _dc_ratio(c.tn, c.tn + c.fn) AS npv,
    _dc_ratio(c.fp, c.fp + c.tn) AS false_positive_rate,
    _dc_ratio(c.fn, c.fn + c.tp) AS false_negative_rate,
    _dc_ratio(c.fp, c.fp + c.tp) AS false_discovery_rate,
    _dc_ratio(c.fn, c.fn + c.tn) AS false_omission_rate,
    _dc_ratio(2 * c.tp, 2 * c.tp + c.fp + c.fn) AS f1,
    _dc_ratio(c.tp * c.tn - c.fp * c.fn, sqrt((c.tp + c.fp) * (c.tp + c.fn) * (c.tn + c.fp) * (c.tn + c.fn))) AS mcc,
    sensitivity - false_positive_rate AS youden
FROM query_table(cells) c
ORDER BY _dc_segment ASC NULLS LAST, _dc_cutoff ASC;
