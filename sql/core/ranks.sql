-- Where each checked row stands in its segment, going up the scores.

-- Events come last among equal scores, so the last row of a tie knows where the tie and its events begin. What comes
-- from positions counts loans only if each row is one. The planner drops the columns that a caller does not read.
CREATE MACRO _dc_ranks(counted) AS TABLE
WITH _dc_classed AS NOT MATERIALIZED (SELECT *, events > 0 AS is_event FROM query_table(counted)),
-- Partitioning by the default segment would slow a sort by a fifth, and a running sum past memory by far more.
_dc_sorted_rows AS (
    SELECT
        *, rank() OVER by_score AS tie_start, dense_rank() OVER by_score AS scores_upto,
        rank() OVER by_class AS class_start, row_number() OVER by_class AS position,
        lead(_dc_score, 1, 'infinity'::DOUBLE) OVER by_class AS above,
        sum(events) OVER by_class AS events_upto, sum(nonevents) OVER by_class AS nonevents_upto,
        sum(events) OVER by_score AS events_through_tie,
        sum(nonevents) OVER (by_score RANGE UNBOUNDED PRECEDING EXCLUDE GROUP) AS nonevents_below_tie
    FROM _dc_classed WHERE _dc_is_undivided(_dc_segment)
    WINDOW by_score AS (ORDER BY _dc_score ASC NULLS FIRST),
        by_class AS (ORDER BY _dc_score ASC NULLS FIRST, is_event ASC ROWS UNBOUNDED PRECEDING)
    UNION ALL
    SELECT
        *, rank() OVER in_segment, dense_rank() OVER in_segment,
        rank() OVER in_class, row_number() OVER in_class,
        lead(_dc_score, 1, 'infinity'::DOUBLE) OVER in_class,
        sum(events) OVER in_class, sum(nonevents) OVER in_class,
        sum(events) OVER in_segment,
        sum(nonevents) OVER (in_segment RANGE UNBOUNDED PRECEDING EXCLUDE GROUP)
    FROM _dc_classed WHERE NOT _dc_is_undivided(_dc_segment)
    WINDOW in_segment AS (PARTITION BY _dc_segment ORDER BY _dc_score ASC NULLS FIRST),
        in_class AS (PARTITION BY _dc_segment ORDER BY _dc_score ASC NULLS FIRST, is_event ASC ROWS UNBOUNDED PRECEDING)
)
SELECT
    *, above IS DISTINCT FROM _dc_score AS ends_tie,
    CASE WHEN is_event THEN position - class_start + 1 ELSE 0 END AS tied_events,
    position - tie_start + 1 - tied_events AS tied_nonevents,
    -- The weight of the other class below this row, ties counting half.
    CASE
        WHEN NOT is_event THEN (events_upto::DOUBLE + events_through_tie::DOUBLE) * 0.5e0
        WHEN _dc_is_one_loan(events) THEN position - events_upto::DOUBLE - (class_start - tie_start) * 0.5e0
        ELSE (nonevents_upto::DOUBLE + coalesce(nonevents_below_tie::DOUBLE, 0)) * 0.5e0
    END AS outranked
FROM _dc_sorted_rows;
