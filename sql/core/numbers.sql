-- Arithmetic that every macro does the same way.

CREATE MACRO _dc_ratio(above, below) AS above::DOUBLE / nullif(below::DOUBLE, 0);

-- What is left of a total. Sums of fractional weights round, and nothing left must still be 0.
CREATE MACRO _dc_rest(total, part) AS
    CASE WHEN total - part < least(0.25, 1e-12 * total) THEN 0 ELSE total - part END;

CREATE MACRO _dc_share(part, total) AS
    CASE WHEN total > 0 AND _dc_rest(total, part) = 0 THEN 1 ELSE _dc_ratio(part, total) END;

-- Scores are turned so that higher always means the event, and turned back for output.
CREATE MACRO _dc_sign(way) AS CASE WHEN way = 'lower' THEN -1e0 ELSE 1e0 END;

-- Any number as a DOUBLE. A DECIMAL with many places reaches its nearest DOUBLE only through text.
CREATE MACRO _dc_double(x) AS CASE
    WHEN typeof(x) LIKE 'DECIMAL(%,__)' THEN x::VARCHAR::DOUBLE
    -- Reading x bare as well stops DuckDB 2.0 from pushing the cast into a CSV reader, where 'False' would fail it.
    WHEN typeof(x) NOT IN ('BOOLEAN', 'VARCHAR') OR x IS NOT NULL THEN TRY_CAST(x AS DOUBLE)
END;

CREATE MACRO _dc_known(x) AS CASE WHEN isfinite(_dc_double(x)) THEN _dc_double(x) END;

-- A FLOAT 0.7 widens to 0.699999988. Going through text is too slow for every row, so FLOAT scores
-- are shown as they print, and cutoffs are narrowed to meet them.
CREATE MACRO _dc_shown(x, is_float) AS CASE WHEN is_float THEN x::FLOAT::VARCHAR::DOUBLE ELSE x END;

CREATE MACRO _dc_narrowed(x, is_float) AS
    CASE WHEN is_float AND abs(x) < 1e38 THEN x::FLOAT::DOUBLE ELSE x END;

CREATE MACRO _dc_printed(x) AS CASE WHEN typeof(x) = 'FLOAT' THEN x::VARCHAR::DOUBLE ELSE _dc_double(x) END;

-- `size` in the type that a row's count has under the weight `w`: DOUBLE, or an integer no wider than it must be.
CREATE MACRO _dc_as_weight(size, w) AS cast_to_type(size, replace_type(replace_type(
    replace_type(replace_type(replace_type(w, NULL::VARCHAR, 0e0), 0::TINYINT, 0), true, 0::TINYINT) // 1::TINYINT,
    0::FLOAT, 0e0), 0::HUGEINT, 0::BIGINT));

-- Only a BOOLEAN weight, such as the default, gives TINYINT counts. So the planner knows that each row is one loan.
CREATE MACRO _dc_is_one_loan(size) AS typeof(size) = 'TINYINT';

-- A zero of the type that sums of such counts have: BIGINT or DOUBLE.
CREATE MACRO _dc_zero(size) AS cast_to_type(0, size + 0::BIGINT);

-- How many of the ascending `edges` lie below x, or at it too. Long lists are searched by halving.
-- On DuckDB 1.5, a list_reduce that reads a column gives wrong answers if the rows' lists differ in length.
-- So here, and everywhere else, its list has one length for all rows or its lambda reads no column.
CREATE MACRO _dc_halving(edges, x, or_at, strides) AS list_reduce(strides, lambda _dc_k, _dc_stride: CASE
    WHEN CASE WHEN or_at THEN edges[_dc_k + _dc_stride] <= x ELSE edges[_dc_k + _dc_stride] < x END
        THEN _dc_k + _dc_stride
    ELSE _dc_k
END, 0::BIGINT);

CREATE MACRO _dc_position(edges, x, or_at) AS CASE
    WHEN len(edges) <= 24 THEN len(list_filter(edges, lambda _dc_e: CASE WHEN or_at THEN _dc_e <= x ELSE _dc_e < x END))
    WHEN len(edges) < 1024 THEN _dc_halving(edges, x, or_at, [512, 256, 128, 64, 32, 16, 8, 4, 2, 1]::BIGINT[])
    ELSE _dc_halving(edges, x, or_at, list_transform(range(30, -1, -1), lambda _dc_bit: 1 << _dc_bit))
END;

-- A list of cutoffs or cuts as ascending, distinct DOUBLEs.
CREATE MACRO _dc_sorted(numbers) AS
    list_sort(list_distinct(list_transform(numbers, lambda _dc_n: _dc_printed(_dc_n))), 'ASC');

CREATE MACRO _dc_all_finite(numbers) AS
    len(list_filter(numbers, lambda _dc_n: isfinite(_dc_double(_dc_n)))) = len(numbers);
