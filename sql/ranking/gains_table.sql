-- The events that each tenth of the book captures, from the most event-like.
--
-- - `groups`: how many quantile bins to aim for, at most 1,000. Equal scores are never split.
--
-- Columns: `segment, bin, min_score, max_score, n, events, event_rate, cumulative_share, cumulative_event_share, lift`.
--
-- `lift` is the bin's event rate over the segment's.
--
-- Example:
--     FROM gains_table('scored', defaulted, probability);
CREATE MACRO gains_table(
    source, outcome, score, groups := 10, segment := 'all'::ENUM('all', '_dc_'), weight := true, direction := 'higher'
) AS TABLE
WITH _dc_all AS MATERIALIZED (
    SELECT * REPLACE (NULL::TINYINT AS _dc_extra)
    FROM _dc_rows(source, outcome, score, segment, weight,
        checks := _dc_check_groups(groups) AND _dc_check_direction(direction))
)
SELECT
    _dc_label(_dc_segment) AS segment, bin, min_score, max_score, cast_to_type(size, zero) AS n,
    cast_to_type(b.events, zero) AS events, b.events / size AS event_rate,
    _dc_share(sum(size) OVER so_far, total) AS cumulative_share,
    _dc_share(sum(b.events) OVER so_far, all_events) AS cumulative_event_share,
    _dc_ratio(b.events / size, all_events / total) AS lift
FROM _dc_score_bins('_dc_all', groups, direction) b
WINDOW so_far AS (PARTITION BY _dc_segment ORDER BY bin ASC)
ORDER BY _dc_segment ASC NULLS LAST, bin ASC;
