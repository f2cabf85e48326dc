-- What the aggregates share. They cannot read _dc_rows, so they make its checks row by row.
-- A macro's argument is planned anew wherever it is used, so the checks are made in one place, on plain casts.
-- Each aggregate still reads its outcome once through _dc_double, which keeps those casts out of a CSV reader.

CREATE MACRO _dc_check_row(outcome, score, why) AS _dc_check_outcome_type(outcome) AND _dc_check_score_type(score)
    AND _dc_check_values(TRY_CAST(outcome AS DOUBLE), TRY_CAST(score AS DOUBLE), why);

-- A checked score, or NULL if its row is left out.
CREATE MACRO _dc_probability(outcome, score) AS CASE
    WHEN NOT _dc_check_row(outcome, score, 'Convert points to probabilities first.') THEN NULL
    WHEN isfinite(TRY_CAST(outcome AS DOUBLE) + TRY_CAST(score AS DOUBLE)) THEN _dc_double(score)
END;

CREATE MACRO _dc_class_scores(score, is_of_class, checks) AS list_sort(
    list(_dc_double(score)) FILTER (CASE WHEN checks THEN is_of_class AND isfinite(TRY_CAST(score AS DOUBLE)) END),
    'ASC');

-- The two classes' scores, in a list of one for a lambda to name. Each of the `few` is looked up among the `many`.
-- A FILTER sees every row, so one of them can make the checks for both.
CREATE MACRO _dc_classes(outcome, score) AS list_transform(
    [{'events': _dc_class_scores(score, _dc_double(outcome) = 1, _dc_check_row(outcome, score, NULL)),
        'others': _dc_class_scores(score, TRY_CAST(outcome AS DOUBLE) = 0, true)}],
    lambda _dc_c: CASE
        WHEN len(_dc_c['events']) > len(_dc_c['others'])
        THEN {'few': _dc_c['others'], 'many': _dc_c['events'], 'are_swapped': 1}
        ELSE {'few': _dc_c['events'], 'many': _dc_c['others'], 'are_swapped': 0}
    END);

-- For each of the few, how many of the many lie below it.
CREATE MACRO _dc_below(classes) AS
    list_transform(classes['few'], lambda _dc_x: _dc_halving(classes['many'], _dc_x, false, _dc_all_strides()));

-- How many lie below the `nth` or at it. Only a tie needs a second search.
CREATE MACRO _dc_upto(classes, nth, below) AS CASE
    WHEN classes['many'][below + 1] = classes['few'][nth]
    THEN _dc_halving(classes['many'], classes['few'][nth], true, _dc_all_strides())
    ELSE below
END;

-- With the classes swapped, the share of pairs that the few win is 1 - AUC.
CREATE MACRO _dc_auc(outcome, score) AS list_transform(_dc_classes(outcome, score), lambda _dc_v: abs(
    list_sum(list_transform(_dc_below(_dc_v), lambda _dc_b, _dc_i: _dc_b + _dc_upto(_dc_v, _dc_i, _dc_b)))
        / (2e0 * len(_dc_v['few']) * len(_dc_v['many'])) - _dc_v['are_swapped']))[1];
