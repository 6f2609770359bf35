pred len(x, y, n) := x = y & n = 0 & emp | exists u. x |-> u * len(u, y, n - 1);
pred pairs(x, n) := x = nil & n = 0 & emp | exists u, v. x |-> u * u |-> v * pairs(v, n - 2);
pred sorted(x, y, low, high) :=
    x |-> (y, low) & low = high
  | exists u, next. x |-> (u, low) * sorted(u, y, next, high) & low <= next;

check len(x, y, n) |- n >= 0; -- valid
check len(x, y, n) |- n > 0; -- invalid
check len(x, y, m) * len(y, z, n) |- len(x, z, m + n); -- valid
check len(x, y, m) * len(y, z, n) |- len(x, z, m + n + 1); -- invalid
check len(x, y, 1000) |- exists u. len(x, u, 200) * len(u, y, 800); -- valid
check len(x, y, 10) |- exists u. len(x, u, 2) * len(u, y, 7); -- invalid
check len(x, y, n) & n > 99 |- exists u. len(x, u, n - 1) * u |-> y; -- valid
check pairs(x, 320001) |- false; -- valid
check pairs(x, 6) |- false; -- invalid
check pairs(x, 320000) |- false; -- unknown
check sorted(x, y, a, b) * sorted(y, z, c, d) & b <= c |- sorted(x, z, a, d); -- valid
check sorted(x, y, a, b) * sorted(y, z, c, d) |- sorted(x, z, a, d); -- invalid
