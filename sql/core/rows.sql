-- The one place that reads a source and the caller's expressions, and checks them.

-- DuckDB types a CSV from a sample, and would round a late 0.4 in a column of zeros.
CREATE MACRO _dc_source(source) AS TABLE
FROM query(CASE
    WHEN regexp_matches(source, '(?i)\.[ct]sv(\.gz|\.zst)?$')
    THEN 'FROM read_csv(''' || replace(source, '''', '''''') || ''', sample_size := -1, files_to_sniff := -1)'
    ELSE 'FROM query_table(''' || replace(source, '''', '''''') || ''')'
END);

-- The default segment is an ENUM and the default weight a BOOLEAN. They take a byte a row, and the planner can
-- tell them by their types and drop the work that they make needless. The segment is shown as text.
-- Its second label keeps it apart from any ENUM of the user's, which might hold NULLs.
CREATE MACRO _dc_label(part) AS replace_type(part, NULL::ENUM('all', '_dc_'), NULL::VARCHAR);

CREATE MACRO _dc_is_undivided(part) AS typeof(part) = 'ENUM(''all'', ''_dc_'')';

-- The arguments as columns, of checked types. What depends on types and constants alone is worked out in
-- the SELECT that reads them, where the planner does it once. alias() gives an argument as it was written.
--   extra:  one more expression to carry along; `label` names it if it must not be a quoted column
--   checks: the calling macro's checks of its own options
CREATE MACRO _dc_read(source, outcome, score, segment, weight, extra := NULL, label := NULL, checks := true) AS TABLE
WITH _dc_arguments AS (
    SELECT
        segment AS _dc_segment, outcome AS _dc_y, weight AS _dc_w, extra AS _dc_extra,
        -- Checked in place, or the planner would see that 'pd' is no number and drop the query unrun.
        CASE WHEN _dc_check_score_type(score) THEN score END AS _dc_s,
        CASE WHEN NOT isnan(TRY_CAST(weight AS DOUBLE)) THEN sign(TRY_CAST(weight AS DOUBLE)) END AS _dc_weight_sign,
        typeof(struct_pack(*COLUMNS(*))) AS _dc_row_type,
        -- The default, or the 1 that it is documented as. A column may be named "1" too.
        typeof(weight) = 'BOOLEAN' OR alias([weight]) = alias([1]) AND NOT contains(_dc_row_type, '"1" ')
            AS _dc_is_unweighted,
        checks AND _dc_check_outcome_type(outcome)
            AND _dc_require(_dc_is_number(weight), 'The weight must be a number. Column names go unquoted.')
            AND _dc_check_unquoted('segment', alias(segment), typeof(segment), _dc_row_type)
            AND (label IS NULL OR _dc_check_unquoted(label, alias(extra), typeof(extra), _dc_row_type))
            AS _dc_is_well_formed
    FROM _dc_source(source)
)
SELECT
    _dc_segment, _dc_y AS y, _dc_s AS s, _dc_w AS w, 1 AS copies, _dc_extra,
    _dc_weight_sign AS weight_sign, _dc_is_unweighted AS is_unweighted
FROM _dc_arguments
WHERE _dc_is_well_formed;

-- Rows of _dc_read merged where they differ by weight alone. With few distinct scores it is far cheaper to
-- check these groups than the rows. Weights are added only within a sign, so a bad one still shows.
CREATE MACRO _dc_merged(unchecked) AS TABLE
SELECT
    _dc_segment, y, s,
    cast_to_type(
        CASE WHEN typeof(any_value(w)) = 'BOOLEAN' THEN count(*) * weight_sign ELSE sum(_dc_printed(w)) END,
        _dc_zero(_dc_as_weight(0, any_value(w)))) AS w,
    count(*) AS copies, NULL AS _dc_extra
FROM query_table(unchecked)
GROUP BY _dc_segment, y, s, weight_sign;

-- Checked rows: _dc_segment, _dc_score, events, nonevents, is_float and _dc_extra.
-- A row that is left out has a NULL score and counts 1, whatever its weight. For `why`, see _dc_check_values.
CREATE MACRO _dc_checked(unchecked, direction := 'higher', why := NULL) AS TABLE
WITH _dc_doubles AS (
    SELECT
        *, _dc_double(y) AS dy, _dc_double(s) AS ds, _dc_printed(w) AS dw,
        dy * (1 - dy) = 0 AND dw > 0 AND dw + abs(ds) < 9e15 AND (why IS NULL OR ds BETWEEN 0 AND 1) AS is_plain
    FROM query_table(unchecked)
),
-- A column, not a filter: the planner may run a caller's filter before ours, and would hide bad rows from it.
_dc_sound AS (
    SELECT *, CASE
        WHEN is_plain THEN true
        WHEN dw = 0 THEN NULL
        WHEN dw < 0 OR isinf(dw) THEN error(
            'A weight is negative or infinite. Weights are frequencies: correct that row, or filter it out.')
        WHEN suffix(typeof(s), 'INT') AND abs(ds) >= 2 ** 53 THEN error(
            'A score has too many digits to be told from its neighbours. Rescale it.')
        ELSE _dc_check_values(dy, ds, why) AND coalesce(isfinite(dy + dw + 0 * ds), false)
    END AS is_usable
    FROM _dc_doubles
)
SELECT
    _dc_segment,
    CASE WHEN is_usable THEN _dc_sign(direction) * ds END AS _dc_score,
    _dc_as_weight(CASE WHEN is_usable THEN dy * dw ELSE 0 END, w) AS events,
    _dc_as_weight(CASE WHEN is_usable THEN (1 - dy) * dw ELSE copies END, w) AS nonevents,
    typeof(s) = 'FLOAT' AS is_float, _dc_extra
FROM _dc_sound
WHERE is_usable IS NOT NULL;

CREATE MACRO _dc_rows(
    source, outcome, score, segment, weight,
    direction := 'higher', why := NULL, extra := NULL, label := NULL, checks := true
) AS TABLE
WITH _dc_unchecked AS (
    FROM _dc_read(source, outcome, score, segment, weight, extra, label, checks AND _dc_check_direction(direction))
)
FROM _dc_checked('_dc_unchecked', direction, why);
