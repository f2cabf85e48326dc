-- Where each checked row stands in its segment, going up the scores. The planner drops the columns that a caller
-- does not read. Partitioning by the default segment would slow a sort by a fifth, and a running sum past memory
-- by far more, so that segment has a branch of its own.

-- Events come last among equal scores, so the last row of a tie knows where the tie and its events begin.
CREATE MACRO _dc_ranks(counted) AS TABLE
WITH _dc_classed AS NOT MATERIALIZED (SELECT *, events > 0 AS is_event FROM query_table(counted)),
_dc_sorted_rows AS (
    SELECT
        *, rank() OVER by_score AS tie_start, dense_rank() OVER by_score AS scores_upto,
        rank() OVER by_class AS class_start, row_number() OVER by_class AS position,
        lead(_dc_score, 1, 'infinity'::DOUBLE) OVER by_class AS above,
        sum(events) OVER by_class AS events_upto, sum(nonevents) OVER by_class AS nonevents_upto
    FROM _dc_classed WHERE _dc_is_undivided(_dc_segment)
    WINDOW by_score AS (ORDER BY _dc_score ASC NULLS FIRST),
        by_class AS (ORDER BY _dc_score ASC NULLS FIRST, is_event ASC ROWS UNBOUNDED PRECEDING)
    UNION ALL
    SELECT
        *, rank() OVER in_segment, dense_rank() OVER in_segment, rank() OVER in_class, row_number() OVER in_class,
        lead(_dc_score, 1, 'infinity'::DOUBLE) OVER in_class, sum(events) OVER in_class, sum(nonevents) OVER in_class
    FROM _dc_classed WHERE NOT _dc_is_undivided(_dc_segment)
    WINDOW in_segment AS (PARTITION BY _dc_segment ORDER BY _dc_score ASC NULLS FIRST),
        in_class AS (PARTITION BY _dc_segment ORDER BY _dc_score ASC NULLS FIRST, is_event ASC ROWS UNBOUNDED PRECEDING)
)
SELECT
    *, above IS DISTINCT FROM _dc_score AS ends_tie,
    CASE WHEN is_event THEN position - class_start + 1 ELSE 0 END AS tied_events,
    position - tie_start + 1 - tied_events AS tied_nonevents
FROM _dc_sorted_rows;

-- Adds to each loan the weight of the other class that `ranking` puts below it, ties counting half.
CREATE MACRO _dc_outranked(counted, ranking) AS TABLE
WITH _dc_unplaced AS NOT MATERIALIZED (FROM query_table(counted)),
_dc_beside AS (
    SELECT
        *, sum(events) OVER so_far_in_all AS e_upto, sum(events) OVER (so_far_in_all RANGE CURRENT ROW) AS e_tied,
        sum(nonevents) OVER so_far_in_all AS m_upto, sum(nonevents) OVER (so_far_in_all RANGE CURRENT ROW) AS m_tied
    FROM _dc_unplaced WHERE _dc_is_undivided(_dc_segment)
    WINDOW so_far_in_all AS (ORDER BY ranking ASC)
    UNION ALL
    SELECT
        *, sum(events) OVER so_far_in_own, sum(events) OVER (so_far_in_own RANGE CURRENT ROW),
        sum(nonevents) OVER so_far_in_own, sum(nonevents) OVER (so_far_in_own RANGE CURRENT ROW)
    FROM _dc_unplaced WHERE NOT _dc_is_undivided(_dc_segment)
    WINDOW so_far_in_own AS (PARTITION BY _dc_segment ORDER BY ranking ASC)
)
SELECT
    * EXCLUDE (e_upto, e_tied, m_upto, m_tied),
    CASE WHEN events > 0 THEN m_upto::DOUBLE - m_tied::DOUBLE / 2 ELSE e_upto::DOUBLE - e_tied::DOUBLE / 2 END AS outranked
FROM _dc_beside;
