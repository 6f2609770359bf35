pred ls(x, y) := x = y & emp | exists z. x != y & x |-> z * ls(z, y);
pred list(x) := x = nil & emp | exists y. x |-> y * list(y);
pred tree(x) := x = nil & emp | exists l, r. x |-> (l, r) * tree(l) * tree(r);
pred dll(f, b, p, n) :=
    f = n & b = p & emp
  | exists u. f != n & b != p & f |-> (u, p) * dll(u, b, f, n);
