-- Negation, conjunction and the wand.
check x |-> a |- y |-> b -* x |-> a * y |-> b; -- valid
check x |-> a |- y |-> b -* y |-> b; -- invalid
check x |-> a * (x |-> a -* y |-> b) |- y |-> b; -- valid
check x |-> a -* y |-> b |- y |-> b; -- invalid
check x |-> a |- x |-> b -* false; -- valid
check x |-> a |- y |-> b -* false; -- invalid
check x |-> a * true & x |-> b * true |- a = b; -- valid
check x |-> a * true & y |-> b * true |- x != y; -- invalid
check !emp * !emp |- !(x |-> a); -- valid
check !emp |- !emp * !emp; -- invalid
check true |- emp | !emp; -- valid
check x |-> a | y |-> a |- x |-> a; -- invalid
check x |-> a |- true -* !emp; -- valid
check emp |- true -* emp; -- invalid
check ls(x, y) |- list(y) -* list(x); -- valid
check ls(x, y) |- y |-> z -* list(x); -- invalid
check list(x) * (list(x) -* tree(y)) |- tree(y); -- valid
check list(x) & x != nil |- !emp; -- valid
check list(x) |- !emp; -- invalid
