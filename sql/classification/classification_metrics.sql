-- Accuracy, sensitivity, precision and the other rates at one cutoff.
--
-- - `cutoff`, `inclusive`: as in `confusion_matrix`.
--
-- Columns: `segment, cutoff, n, n_excluded, tp, fp, tn, fn, accuracy, baseline_accuracy, sensitivity, specificity,
-- precision, recall, npv, false_positive_rate, false_negative_rate, false_discovery_rate, false_omission_rate, f1,
-- mcc, youden`.
--
-- `baseline_accuracy` is the accuracy of always predicting the larger class, and `recall` repeats `sensitivity`.
-- SAS's "False POS" is `false_discovery_rate`, fp / (tp + fp);
-- its "False NEG" is `false_omission_rate`, fn / (tn + fn).
--
-- Example:
--     FROM classification_metrics('scored', defaulted, bureau_score, cutoff := 620, direction := 'lower');
CREATE MACRO classification_metrics(
    source, outcome, score, cutoff := 'default', inclusive := true,
    segment := 'all'::ENUM('all', '_dc_'), weight := true, direction := 'higher'
) AS TABLE
WITH _dc_four AS (FROM _dc_cells_at(source, outcome, score, segment, weight, direction, inclusive, cutoff))
FROM _dc_metrics('_dc_four');
