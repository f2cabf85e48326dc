-- The two-sided Kolmogorov-Smirnov distance between the classes' scores, as an aggregate like `auc`.
--
-- Example:
--     SELECT region, ks(defaulted, probability) FROM scored GROUP BY region;
CREATE MACRO ks(outcome, score) AS list_transform(_dc_classes(outcome, score), lambda _dc_v:
    list_max(list_transform(_dc_below(_dc_v), lambda _dc_b, _dc_i: greatest(
        _dc_i / len(_dc_v['few'])::DOUBLE - _dc_upto(_dc_v, _dc_i, _dc_b) / len(_dc_v['many'])::DOUBLE,
        _dc_b / len(_dc_v['many'])::DOUBLE - (_dc_i - 1) / len(_dc_v['few'])::DOUBLE))))[1];
