-- Checks of arguments and values. Each is true or raises, and belongs in a WHERE clause:
-- an error in a column that nobody selects would never fire.

CREATE MACRO _dc_require(holds, message) AS CASE WHEN holds THEN true ELSE error(message) END;

CREATE MACRO _dc_is_number(x) AS
    typeof(x) IN ('DOUBLE', 'FLOAT', 'INTEGER', 'UINTEGER', 'BOOLEAN', '"NULL"')
    OR suffix(typeof(x), 'INT') OR (prefix(typeof(x), 'DECIMAL') AND suffix(typeof(x), ')'));

CREATE MACRO _dc_check_groups(how_many) AS _dc_require(
    how_many::DOUBLE BETWEEN 1 AND 1000 AND how_many::DOUBLE % 1 = 0,
    concat('groups must be a whole number from 1 to the limit of 1,000 groups, not ', how_many, '.'));

CREATE MACRO _dc_check_direction(way) AS _dc_require(
    way IN ('higher', 'lower'),
    concat('direction must be ''higher'' or ''lower'' (when a low score means the event), not ''', way, '''.'));

CREATE MACRO _dc_check_outcome_type(y) AS _dc_require(
    _dc_is_number(y),
    concat('The outcome must be boolean or 0/1, not ', typeof(y), '. Column names go unquoted. ',
           'For a text column, name the event, as in status = ''bad''.'));

CREATE MACRO _dc_check_score_type(s) AS _dc_require(
    _dc_is_number(s),
    concat('The score must be a number, not ', typeof(s), '. Column names go unquoted, as in ',
           '(status = ''bad'', pd). If cells such as NA make a file''s column text, ',
           'read it with duckcredit.load_file.'));

-- `why` is NULL where any score will do, else the remedy for one that is not a probability.
CREATE MACRO _dc_check_values(y, s, why) AS CASE
    WHEN y <> 0 AND y <> 1 AND isfinite(y) OR isinf(y) THEN error(concat(
        'The outcome must be boolean or 0/1, but one is ', y, '. Name the event, as in status = 2.'))
    WHEN isinf(s) THEN error('A score is infinite. Correct it, or make it NULL to leave its row out.')
    WHEN why IS NOT NULL AND (s < 0 OR s > 1 AND isfinite(s)) THEN error(concat(
        'The score must be a probability, in [0, 1], but one is ', s, '. ', why))
    ELSE true
END;

-- `written` is an argument's SQL text. A string, or a list or struct of strings alone, is the same
-- in every row: if it spells a column, the caller meant that column. `row_type` is the source's row as a
-- struct type, which names the columns without reading them. The planner knows the `type`, so it goes first.
CREATE MACRO _dc_check_unquoted(argument, written, type, row_type) AS CASE
    WHEN NOT contains(type, 'VARCHAR') OR NOT contains(written, '''') OR contains(written, '''all''') THEN true
    WHEN regexp_full_match(written, '(''[^'']*''|\w+ := |main\.|list_value|struct_pack|"?row"?|[(), \[\]{}:])*')
        AND len(list_filter(regexp_extract_all(lower(written), '''([^'']+)''', 1), lambda _dc_name: regexp_matches(
            lower(row_type), '(\(|, )(' || regexp_escape(_dc_name) || '|"' || regexp_escape(_dc_name) || '") '))) > 0
    THEN error(concat('The ', argument, ' ', written, ' is a column''s name in quotes, which would make one group. ',
                      'Write it without single quotes.'))
    ELSE true
END;
