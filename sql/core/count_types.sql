-- Counts take their type from the weight.

-- `size` in the type that a row's count has under the weight `w`: DOUBLE, or an integer no wider than it must be.
CREATE MACRO _dc_as_weight(size, w) AS cast_to_type(size, replace_type(replace_type(
    replace_type(replace_type(replace_type(w, NULL::VARCHAR, 0e0), 0::TINYINT, 0), true, 0::TINYINT) // 1::TINYINT,
    0::FLOAT, 0e0), 0::HUGEINT, 0::BIGINT));

-- Only a BOOLEAN weight, such as the default, gives TINYINT counts. So the planner knows that each row is one loan.
CREATE MACRO _dc_is_one_loan(size) AS typeof(size) = 'TINYINT';

-- A zero of the type that sums of such counts have: BIGINT or DOUBLE.
CREATE MACRO _dc_zero(size) AS cast_to_type(0, size + 0::BIGINT);

CREATE MACRO _dc_sum(size) AS cast_to_type(sum(size), _dc_zero(any_value(size)));
