-- Reading a value of any type, to be binned.

-- The kinds of bin, in the order that they are shown. 'excluded' holds the rows that are left out.
CREATE MACRO _dc_kind(name) AS name::ENUM('number', 'level', 'special', 'missing', 'excluded');

CREATE MACRO _dc_is_quantity(v) AS _dc_is_number(v) AND typeof(v) <> 'BOOLEAN';

-- A FLOAT is binned as it prints. The type of its `level` tells the planner so, and no row need say it.
CREATE MACRO _dc_is_float(level) AS typeof(level) = 'FLOAT';

-- Checked rows with their `kind`. A number or special code is in `x`, and a value of another type in `level`.
CREATE MACRO _dc_values(source, outcome, value, segment, weight, groups, cuts, special) AS TABLE
WITH _dc_parted AS (
    SELECT
        *, _dc_is_quantity(_dc_extra) AS is_number,
        CASE WHEN is_number THEN _dc_double(_dc_extra) END AS number,
        CASE
            WHEN isfinite(number + _dc_score) THEN number
            WHEN isinf(number) THEN error('A value is infinite. Correct it, or make it NULL to count it as missing.')
        END AS x,
        CASE WHEN NOT is_number AND _dc_score IS NOT NULL THEN _dc_extra END AS level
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
)
SELECT _dc_segment, events, nonevents, x, level, CASE
    WHEN len(special) > 0 AND list_contains(_dc_sorted(special), _dc_shown(x, _dc_is_float(level)))
        THEN _dc_kind('special')
    WHEN x IS NOT NULL THEN _dc_kind('number')
    WHEN level IS NOT NULL THEN _dc_kind('level')
    WHEN _dc_score IS NOT NULL THEN _dc_kind('missing')
    ELSE _dc_kind('excluded')
END AS kind
FROM _dc_parted;
