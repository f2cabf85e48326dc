-- What the aggregates share. They cannot read _dc_rows, so they make its checks row by row.

-- The score of a row that is checked and usable, else NULL.
CREATE MACRO _dc_usable_score(outcome, score, why) AS CASE
    WHEN _dc_check_outcome_type(outcome) AND _dc_check_score_type(score)
        AND _dc_check_values(_dc_double(outcome), _dc_double(score), why)
        AND isfinite(_dc_double(outcome))
    THEN _dc_known(score)
END;

CREATE MACRO _dc_class_scores(outcome, score, class) AS list_sort(
    list(_dc_double(score)) FILTER (CASE WHEN _dc_usable_score(outcome, score, NULL) IS NOT NULL
        THEN _dc_double(outcome) = class END),
    'ASC');

-- For each event in ascending order, the shares of non-events below it, and at or below it.
CREATE MACRO _dc_placements(outcome, score) AS list_transform(
    [{'events': _dc_class_scores(outcome, score, 1), 'others': _dc_class_scores(outcome, score, 0)}],
    lambda _dc_v: CASE WHEN len(_dc_v['others']) > 0 THEN list_transform(_dc_v['events'], lambda _dc_x: {
        'below': _dc_position(_dc_v['others'], _dc_x, false) / len(_dc_v['others'])::DOUBLE,
        'upto': _dc_position(_dc_v['others'], _dc_x, true) / len(_dc_v['others'])::DOUBLE}) END)[1];

CREATE MACRO _dc_auc(outcome, score) AS list_aggregate(
    list_transform(_dc_placements(outcome, score), lambda _dc_p: (_dc_p['below'] + _dc_p['upto']) / 2), 'favg');
