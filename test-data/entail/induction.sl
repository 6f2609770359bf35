-- Here `ls` may be cyclic: a predicate is known by its definition, not by its name.
pred ls(x, y) := x = y & emp | exists u. x |-> u * ls(u, y);
pred back(x, y) := x = y & emp | exists u. back(x, u) * u |-> y;
pred even(x, y) := x = y & emp | exists u. x |-> u * odd(u, y);
pred odd(x, y) := exists u. x |-> u * even(u, y);
pred hole(x, y) :=
    x = y & emp
  | exists l, r. x |-> (l, r) * (tree(l) * hole(r, y) | hole(l, y) * tree(r));
pred endless(x) := exists y. x |-> y * endless(y);

lemma join: ls(x, y) * ls(y, z) |- ls(x, z); -- valid
lemma reverse: back(x, y) |- ls(x, y); -- valid
lemma wishful: ls(x, y) |- even(x, y); -- invalid
check ls(x, y) * ls(y, z) |- even(x, z); -- invalid
check back(x, y) * back(y, z) |- ls(x, z); -- valid
check ls(x, y) |- back(x, y); -- valid
check ls(x, y) |- back(y, x); -- invalid
check odd(x, y) * odd(y, z) |- even(x, z); -- valid
check odd(x, y) * even(y, z) |- even(x, z); -- invalid
check ls(x, y) |- even(x, y) | odd(x, y); -- valid
check hole(x, y) * tree(y) |- tree(x); -- valid
check hole(x, y) |- tree(x); -- invalid
check endless(x) |- false; -- valid
check x |-> x |- endless(x); -- invalid
