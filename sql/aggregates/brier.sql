-- The Brier score, the mean of (outcome - probability)^2, as an aggregate.
--
-- Example:
--     SELECT region, brier(defaulted, probability) FROM scored GROUP BY region;
CREATE MACRO brier(outcome, score) AS
    avg((_dc_probability(outcome, score) - _dc_double(outcome)) ** 2);
