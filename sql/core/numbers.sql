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
    -- DuckDB 2.0 would push a bare cast into a CSV reader, where 'False' would fail it. So a boolean is compared,
    -- and text is read bare as well.
    WHEN typeof(x) = 'BOOLEAN' THEN (TRY_CAST(x AS BOOLEAN) > false)::DOUBLE
    WHEN typeof(x) <> 'VARCHAR' OR x IS NOT NULL THEN TRY_CAST(x AS DOUBLE)
END;

CREATE MACRO _dc_known(x) AS CASE WHEN isfinite(_dc_double(x)) THEN _dc_double(x) END;

-- A FLOAT 0.7 widens to 0.699999988. Going through text is too slow for every row, so FLOAT scores
-- are shown as they print, and cutoffs are narrowed to meet them.
CREATE MACRO _dc_shown(x, is_float) AS CASE WHEN is_float THEN x::FLOAT::VARCHAR::DOUBLE ELSE x END;

CREATE MACRO _dc_narrowed(x, is_float) AS
    CASE WHEN is_float AND abs(x) < 1e38 THEN x::FLOAT::DOUBLE ELSE x END;

-- The least number that a FLOAT must reach to print as `edge` or more.
CREATE MACRO _dc_float_edge(edge) AS CASE
    WHEN TRY_CAST(edge AS FLOAT) IS NULL THEN edge
    WHEN _dc_shown(edge, true) < edge THEN nextafter(edge::FLOAT::DOUBLE, 1e300)
    ELSE edge::FLOAT::DOUBLE
END;

CREATE MACRO _dc_printed(x) AS CASE WHEN typeof(x) = 'FLOAT' THEN x::VARCHAR::DOUBLE ELSE _dc_double(x) END;
