-- Lists of cutoffs and edges.

-- How many of the ascending `edges` lie below x, or at it too. Long lists are searched by halving.
-- On DuckDB 1.5, a list_reduce that reads a column gives wrong answers if the rows' lists differ in length.
-- So here, and everywhere else, its list has one length for all rows or its lambda reads no column.
CREATE MACRO _dc_halving(edges, x, or_at, strides) AS list_reduce(strides, lambda _dc_k, _dc_stride: CASE
    WHEN CASE WHEN or_at THEN edges[_dc_k | _dc_stride] <= x ELSE edges[_dc_k | _dc_stride] < x END
        THEN _dc_k | _dc_stride
    ELSE _dc_k
END, 0::BIGINT);

CREATE MACRO _dc_ten_strides() AS [512, 256, 128, 64, 32, 16, 8, 4, 2, 1]::BIGINT[];

CREATE MACRO _dc_all_strides() AS list_transform(range(30, -1, -1), lambda _dc_bit: 1 << _dc_bit);

CREATE MACRO _dc_position(edges, x, or_at) AS CASE
    WHEN len(edges) <= 24 THEN len(list_filter(edges, lambda _dc_e: CASE WHEN or_at THEN _dc_e <= x ELSE _dc_e < x END))
    WHEN len(edges) < 1024 THEN _dc_halving(edges, x, or_at, _dc_ten_strides())
    ELSE _dc_halving(edges, x, or_at, _dc_all_strides())
END;

-- Edges for _dc_slot, which reads 19 of them. No value reaches those that are added.
CREATE MACRO _dc_padded(edges) AS list_resize(edges, greatest(len(edges), 19), 'infinity'::DOUBLE);

-- _dc_position(edges, x, true) for fewer than 1,024 padded edges. Spelled out, it has a fifth of a lambda's cost.
CREATE MACRO _dc_slot(edges, x) AS CASE
    WHEN len(edges) > 19 THEN _dc_halving(edges, x, true, _dc_ten_strides())
    ELSE (x >= edges[1])::FLOAT + (x >= edges[2])::FLOAT + (x >= edges[3])::FLOAT
        + (x >= edges[4])::FLOAT + (x >= edges[5])::FLOAT + (x >= edges[6])::FLOAT
        + (x >= edges[7])::FLOAT + (x >= edges[8])::FLOAT + (x >= edges[9])::FLOAT
        + CASE WHEN isinf(edges[10]) THEN 0 ELSE
            (x >= edges[10])::FLOAT + (x >= edges[11])::FLOAT + (x >= edges[12])::FLOAT + (x >= edges[13])::FLOAT
            + (x >= edges[14])::FLOAT + (x >= edges[15])::FLOAT + (x >= edges[16])::FLOAT + (x >= edges[17])::FLOAT
            + (x >= edges[18])::FLOAT + (x >= edges[19])::FLOAT END
END;

-- A list of cutoffs or cuts as ascending, distinct DOUBLEs.
CREATE MACRO _dc_sorted(numbers) AS
    list_sort(list_distinct(list_transform(numbers, lambda _dc_n: _dc_printed(_dc_n))), 'ASC');

CREATE MACRO _dc_all_finite(numbers) AS
    len(list_filter(numbers, lambda _dc_n: isfinite(_dc_double(_dc_n)))) = len(numbers);
