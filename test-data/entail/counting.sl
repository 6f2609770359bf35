-- Every countermodel here is large.
pred len(x, y, n) := x = y & n = 0 & emp | exists u. x |-> u * len(u, y, n - 1);
pred pairs(x, n) := x = nil & n = 0 & emp | exists u, v. x |-> u * u |-> v * pairs(v, n - 1);
pred range(x, y, i, j) := x = y & i = j & emp | exists u. x |-> (u, i) * range(u, y, i + 1, j);
pred sized(x, n) :=
    x = nil & n = 0 & emp
  | exists l, r, a, b. x |-> (l, r) * sized(l, a) * sized(r, b) & n = a + b + 1;
pred linked(x, p, y, n) :=
    x = y & n = 0 & emp
  | exists u. x != y & x |-> (u, p) * linked(u, x, y, n - 1);

check len(x, y, 1000) |- len(x, y, 999); -- invalid
check len(x, y, 5000) |- len(x, y, 5001); -- invalid
check len(x, y, 1000) |- exists u, v. len(x, u, 200) * u |-> v * len(v, y, 798); -- invalid
check len(x, y, 1000) |- exists u, v. len(x, u, 200) * u |-> v * len(v, y, 799); -- valid
check len(x, y, n) & n > 700 |- exists u. len(x, u, n - 2) * u |-> y; -- invalid
check len(x, y, n) & n > 700 |- exists u. len(x, u, n - 1) * u |-> y; -- valid
check len(x, y, 600) * len(y, z, 700) |- len(x, z, 1299); -- invalid
check len(x, y, 600) * len(y, z, 700) |- len(x, z, 1300); -- valid
check len(x, y, 1000) |- len(x, z, 1000); -- invalid
check len(x, y, 1000) |- false; -- invalid
check pairs(x, 400) |- exists u. len(x, u, 799) * len(u, nil, 2); -- invalid
check len(x, nil, 801) |- exists u. len(x, u, 2) * pairs(u, 400); -- invalid
check range(x, y, 5, 905) |- exists u. range(x, u, 5, 300) * range(u, y, 301, 905); -- invalid
check sized(x, 300) |- sized(x, 299); -- invalid
check linked(x, p, y, 900) |- linked(x, p, y, 901); -- invalid
