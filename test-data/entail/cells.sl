-- Cells, pure facts and arithmetic, without predicates.
check x |-> 5 * y |-> 3 |- y |-> 3 * x |-> 5; -- valid
check x |-> 5 * y |-> 3 |- x |-> 5; -- invalid
check x |-> 5 * y |-> 3 |- x |-> 5 * true; -- valid
check x |-> 5 |- emp; -- invalid
check x |-> a * y |-> b |- x != y & x != nil; -- valid
check x |-> a * y |-> b |- a != b; -- invalid
check x |-> a * x |-> b |- false; -- valid
check nil |-> a |- false; -- valid
check x |-> (a, b) |- exists v. x |-> v; -- invalid
check x |-> (a, b) |- exists v, w. x |-> (v, w); -- valid
check x |-> 5 |- forall v. x |-> v; -- invalid
check x |-> 5 |- forall v. (x |-> v -> v > 4); -- valid
check x |-> n & n > 3 |- exists m. x |-> m + 1 & m >= 3; -- valid
check x |-> n & n > 3 |- exists m. x |-> m + 1 & m > 3; -- invalid
check x |-> 1 * x + 1 |-> 2 & y = x + 1 |- y |-> 2 * y - 1 |-> 1; -- valid
check x |-> 1 * y |-> 2 |- y = x + 1; -- invalid
check 2n = 2m + 1 |- false; -- valid
check 2n = 3m + 1 |- false; -- invalid
check true |- exists h. n = 2h | n = 2h + 1; -- valid
check true |- exists h. n = 3h | n = 3h + 1; -- invalid
