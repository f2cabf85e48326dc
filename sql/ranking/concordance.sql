-- SAS's table of association: how the pairs of one event and one non-event are ranked.
--
-- Columns: `segment, n, n_excluded, pairs, concordant, discordant, tied, concordant_share, discordant_share,
-- tied_share, somers_d, gamma, tau_a, c`.
--
-- With C concordant and D discordant pairs, `somers_d` is (C - D) / pairs, `gamma` is (C - D) / (C + D), `tau_a` is
-- (C - D) / (n (n - 1) / 2), and `c` is the AUC. Only equal scores tie; they are not rounded into bins first.
--
-- Example:
--     FROM concordance('scored', defaulted, probability);
CREATE MACRO concordance(
    source, outcome, score, segment := 'all'::ENUM('all', '_dc_'), weight := true, direction := 'higher'
) AS TABLE
WITH _dc_curve AS MATERIALIZED (FROM _dc_steps(source, outcome, score, segment, weight, direction)),
_dc_sums AS (FROM _dc_step_totals('_dc_curve')),
_dc_pairs AS (
    SELECT
        _dc_segment, any_value(all_events + all_nonevents) AS size, any_value(n_excluded) AS n_excluded,
        any_value(zero) AS zero, any_value(all_events * all_nonevents) AS pairs,
        coalesce(fsum(events * _dc_rest(all_nonevents, fp)), 0) AS concordant,
        coalesce(fsum(events * _dc_rest(fp, nonevents)), 0) AS discordant,
        coalesce(fsum(events::DOUBLE * nonevents), 0) AS tied
    FROM _dc_with_totals('_dc_sums', '_dc_curve')
    GROUP BY _dc_segment
)
SELECT
    _dc_label(_dc_segment) AS segment, cast_to_type(size, zero) AS n, n_excluded, pairs, concordant, discordant, tied,
    _dc_ratio(concordant, pairs) AS concordant_share, _dc_ratio(discordant, pairs) AS discordant_share,
    _dc_ratio(tied, pairs) AS tied_share,
    _dc_ratio(concordant - discordant, pairs) AS somers_d,
    _dc_ratio(concordant - discordant, concordant + discordant) AS gamma,
    CASE WHEN size > 1 AND pairs > 0 THEN (concordant - discordant) / (size * (size - 1) / 2) END AS tau_a,
    _dc_ratio(concordant + tied / 2, pairs) AS c
FROM _dc_pairs
ORDER BY _dc_segment ASC NULLS LAST;
