-- The mean of -ln(the probability given to what happened), as an aggregate.
--
-- An event scored 0 or a non-event scored 1 is refused.
--
-- Example:
--     SELECT region, log_loss(defaulted, probability) FROM scored GROUP BY region;
CREATE MACRO log_loss(outcome, score) AS 0 - avg(ln(_dc_likelihood(
    _dc_double(outcome) = 1, _dc_probability(outcome, score))));
