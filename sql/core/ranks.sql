-- Where each checked row stands in its segment, going up the scores. Events come last among equal scores, so the
-- last row of a tie knows where the tie and its events begin. Positions count loans only if each row is one.
--
-- Partitioning by the default segment would slow a sort by a fifth, and a running sum past memory by far more. So
-- that segment has a branch of its own, and the planner drops the other. The three macros are apart because
-- DuckDB 1.5 works out every window, read or not.

CREATE MACRO _dc_classed(counted) AS TABLE SELECT *, events > 0 AS is_event FROM query_table(counted);

-- The events of a tie, as its last row sees them.
CREATE MACRO _dc_tied_events(is_event, tie_end, class_start) AS
    CASE WHEN is_event THEN tie_end - class_start + 1 ELSE 0 END;

-- Positions alone, and the score of the row `above`.
CREATE MACRO _dc_ranks(counted) AS TABLE
WITH _dc_to_sort AS NOT MATERIALIZED (FROM _dc_classed(counted))
SELECT
    *, rank() OVER (ORDER BY _dc_score ASC NULLS FIRST) AS tie_start, rank() OVER all_ranked AS class_start,
    row_number() OVER all_ranked AS position, lead(_dc_score, 1, 'infinity'::DOUBLE) OVER all_ranked AS above
FROM _dc_to_sort WHERE _dc_is_undivided(_dc_segment)
WINDOW all_ranked AS (ORDER BY _dc_score ASC NULLS FIRST, is_event ASC)
UNION ALL
SELECT
    *, rank() OVER (PARTITION BY _dc_segment ORDER BY _dc_score ASC NULLS FIRST), rank() OVER each_ranked,
    row_number() OVER each_ranked, lead(_dc_score, 1, 'infinity'::DOUBLE) OVER each_ranked
FROM _dc_to_sort WHERE NOT _dc_is_undivided(_dc_segment)
WINDOW each_ranked AS (PARTITION BY _dc_segment ORDER BY _dc_score ASC NULLS FIRST, is_event ASC);

-- The last row of each score, with the weight of each class, and the number of scores, up to it.
CREATE MACRO _dc_running(counted) AS TABLE
WITH _dc_to_sort AS NOT MATERIALIZED (FROM _dc_classed(counted))
SELECT
    *, rank() OVER all_scores AS tie_start, dense_rank() OVER all_scores AS scores_upto,
    rank() OVER all_run AS class_start, row_number() OVER all_run AS position,
    sum(events) OVER all_run AS events_upto, sum(nonevents) OVER all_run AS nonevents_upto
FROM _dc_to_sort WHERE _dc_is_undivided(_dc_segment)
WINDOW all_scores AS (ORDER BY _dc_score ASC),
    all_run AS (ORDER BY _dc_score ASC, is_event ASC ROWS UNBOUNDED PRECEDING)
QUALIFY lead(_dc_score) OVER all_run IS DISTINCT FROM _dc_score
UNION ALL
SELECT
    *, rank() OVER each_scores, dense_rank() OVER each_scores, rank() OVER each_run, row_number() OVER each_run,
    sum(events) OVER each_run, sum(nonevents) OVER each_run
FROM _dc_to_sort WHERE NOT _dc_is_undivided(_dc_segment)
WINDOW each_scores AS (PARTITION BY _dc_segment ORDER BY _dc_score ASC),
    each_run AS (PARTITION BY _dc_segment ORDER BY _dc_score ASC, is_event ASC ROWS UNBOUNDED PRECEDING)
QUALIFY lead(_dc_score) OVER each_run IS DISTINCT FROM _dc_score;

-- Adds to each row the weight of the other class that it has `outranked`, ties counting half. Single loans need
-- only the sums of events. A frame of the tie alone would take ten times as long on points.
CREATE MACRO _dc_outranked(counted) AS TABLE
WITH _dc_to_sort AS NOT MATERIALIZED (FROM _dc_classed(counted)),
_dc_beside AS (
    SELECT
        *, rank() OVER all_ties AS tie_start, rank() OVER all_classes AS class_start,
        sum(events) OVER all_below AS e_below, sum(events) OVER all_ties AS e_through,
        sum(nonevents) OVER all_below AS m_below, sum(nonevents) OVER all_ties AS m_through
    FROM _dc_to_sort WHERE _dc_is_undivided(_dc_segment)
    WINDOW all_ties AS (ORDER BY _dc_score ASC), all_classes AS (ORDER BY _dc_score ASC, is_event ASC),
        all_below AS (all_ties RANGE UNBOUNDED PRECEDING EXCLUDE GROUP)
    UNION ALL
    SELECT
        *, rank() OVER each_ties, rank() OVER each_classes,
        sum(events) OVER each_below, sum(events) OVER each_ties,
        sum(nonevents) OVER each_below, sum(nonevents) OVER each_ties
    FROM _dc_to_sort WHERE NOT _dc_is_undivided(_dc_segment)
    WINDOW each_ties AS (PARTITION BY _dc_segment ORDER BY _dc_score ASC),
        each_classes AS (PARTITION BY _dc_segment ORDER BY _dc_score ASC, is_event ASC),
        each_below AS (each_ties RANGE UNBOUNDED PRECEDING EXCLUDE GROUP)
)
SELECT *, CASE
    WHEN NOT is_event THEN (coalesce(e_below::DOUBLE, 0) + e_through::DOUBLE) * 0.5e0
    WHEN _dc_is_one_loan(events) THEN (tie_start + class_start) * 0.5e0 - 1 - coalesce(e_below::DOUBLE, 0)
    ELSE (coalesce(m_below::DOUBLE, 0) + m_through::DOUBLE) * 0.5e0
END AS outranked
FROM _dc_beside;
