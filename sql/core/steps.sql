-- The steps of the ROC curve, which are all that AUC, KS and the best cutoffs depend on.
--
-- Both routes give a row for each score that has events, and for a segment's lowest: the events and nonevents at
-- it, tp and fp at or above it, and the next score above. Rows that are left out make one more, with a NULL score.

-- With no weights, positions in one sort are counts of loans, and only the events need go further.
CREATE MACRO _dc_steps_by_position(counted) AS TABLE
-- Of the non-events, the highest stays to say how many loans there are, and the lowest to end the curve.
WITH _dc_counted AS (
    SELECT
        *, above IS DISTINCT FROM _dc_score AS ends_tie,
        _dc_tied_events(is_event, position, class_start) AS tied_events,
        row_number() OVER downward - 1 AS rows_above, first_value(is_event) OVER downward AS is_top_event,
        first_value(position) OVER downward AS loans
    FROM _dc_ranks(counted)
    WHERE is_event OR isinf(above) OR tie_start = 1 AND ends_tie
    WINDOW downward AS (PARTITION BY _dc_segment ORDER BY position DESC)
)
SELECT
    _dc_segment, _dc_score, CASE WHEN isfinite(above) THEN above END AS score_above,
    tied_events AS events, position - tie_start + 1 - tied_events AS nonevents,
    (tied_events + rows_above - (rows_above > 0 AND NOT is_top_event)::BIGINT)::DOUBLE AS tp,
    loans - CASE WHEN _dc_score IS NULL THEN position ELSE tie_start - 1 END - tp AS fp
FROM _dc_counted
WHERE ends_tie;

-- With weights, a running sum over every row is slow. So each loan joins the nearest event at or below it,
-- and `run` adds up the non-events that did.
CREATE MACRO _dc_steps_by_run(counted) AS TABLE
WITH _dc_anchored AS (
    SELECT _dc_segment, _dc_score AS own, events AS e, nonevents AS m, coalesce(
        last_value(CASE WHEN events > 0 THEN _dc_score END IGNORE NULLS)
            OVER (PARTITION BY _dc_segment ORDER BY _dc_score ASC NULLS FIRST),
        _dc_score) AS anchor
    FROM query_table(counted)
),
_dc_joined AS (
    SELECT
        _dc_segment, anchor AS _dc_score, min(CASE WHEN own > anchor THEN own END) AS next_in_run,
        _dc_sum(e) AS events, cast_to_type(sum(CASE WHEN own > anchor THEN 0 ELSE m END), _dc_sum(e)) AS nonevents,
        CASE WHEN anchor IS NULL THEN 0 ELSE sum(m)::DOUBLE END AS run
    FROM _dc_anchored
    GROUP BY _dc_segment, anchor
)
SELECT
    _dc_segment, _dc_score, coalesce(next_in_run, lag(_dc_score) OVER by_anchor) AS score_above, events, nonevents,
    sum(events::DOUBLE) OVER by_anchor AS tp, sum(run) OVER by_anchor AS fp
FROM _dc_joined
WINDOW by_anchor AS (PARTITION BY _dc_segment ORDER BY _dc_score DESC NULLS LAST ROWS UNBOUNDED PRECEDING);

-- The steps, by the quicker route. Rows that are left out are counted apart, in `left_out`.
CREATE MACRO _dc_steps(source, outcome, score, segment, weight, direction, checks := true) AS TABLE
WITH _dc_input AS NOT MATERIALIZED (
    FROM _dc_read(source, outcome, score, segment, weight, checks := checks AND _dc_check_direction(direction))
),
-- A glance at the first rows picks a route, and only that one reads the rest.
-- On DuckDB 1 the glance would use up an Arrow stream, so there the rows are stored first.
_dc_stored AS MATERIALIZED (FROM _dc_input),
_dc_any AS NOT MATERIALIZED (
    FROM query_table(CASE WHEN prefix(version(), 'v1.') THEN '_dc_stored' ELSE '_dc_input' END)
),
_dc_first_scores AS (
    SELECT s, is_unweighted, count(*) AS seen FROM (FROM _dc_any LIMIT 8192) GROUP BY _dc_segment, s, is_unweighted
),
_dc_glance AS MATERIALIZED (
    SELECT
        CASE
            -- Chao's estimate of how many distinct scores there are, from those seen once and twice.
            WHEN count(*) FILTER (seen = 1) ** 2 / (2 * count(*) FILTER (seen = 2) + 2) < 1e6 THEN 'tied'
            WHEN bool_and(is_unweighted) THEN 'unweighted'
            ELSE 'weighted'
        END AS route,
        typeof(any_value(s)) = 'FLOAT' AS is_float
    FROM _dc_first_scores
),
_dc_tied AS (FROM _dc_any WHERE (SELECT route = 'tied' FROM _dc_glance)),
_dc_unweighted AS (FROM _dc_any WHERE (SELECT route = 'unweighted' FROM _dc_glance)),
_dc_weighted AS (
    FROM _dc_merged('_dc_tied')
    UNION ALL
    SELECT _dc_segment, y, s, _dc_as_weight(_dc_printed(w), w), copies, _dc_extra
    FROM _dc_any WHERE typeof(w) <> 'BOOLEAN' AND (SELECT route = 'weighted' FROM _dc_glance)
),
_dc_to_rank AS (FROM _dc_checked('_dc_unweighted', direction)),
_dc_to_add AS (FROM _dc_checked('_dc_weighted', direction))
SELECT
    * EXCLUDE (nonevents), CASE WHEN _dc_score IS NULL THEN nonevents ELSE 0 END AS left_out,
    nonevents - left_out AS nonevents, (SELECT is_float FROM _dc_glance) AS from_float
FROM (FROM _dc_steps_by_position('_dc_to_rank') UNION ALL FROM _dc_steps_by_run('_dc_to_add'));

-- The columns of _dc_totals, from the CTE of steps that `steps` names.
CREATE MACRO _dc_step_totals(steps) AS TABLE
SELECT
    _dc_segment, max(tp) AS all_events, max(fp) AS all_nonevents, max(left_out)::BIGINT AS n_excluded,
    _dc_zero(any_value(events)) AS zero, any_value(from_float) AS is_float
FROM query_table(steps)
GROUP BY _dc_segment;
