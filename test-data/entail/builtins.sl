check x |-> y * list(y) |- list(x); -- valid
check x |-> y * list(z) |- list(x); -- invalid
check ls(x, y) * ls(y, nil) |- ls(x, nil); -- valid
check ls(x, y) * ls(y, z) |- ls(x, z); -- invalid
check ls(x, y) * ls(y, z) * z |-> w |- ls(x, z) * z |-> w; -- valid
check x |-> y * ls(y, z) & x != z |- ls(x, z); -- valid
check x |-> y * ls(y, z) |- ls(x, z); -- invalid
check ls(x, y) & x != y |- x |-> y; -- invalid
check ls(x, y) * ls(x, z) & x != y & x != z |- false; -- valid
check ls(x, y) * ls(x, z) & x != y |- false; -- invalid
check ls(x, y) * list(y) |- list(x); -- valid
check list(x) |- ls(x, nil); -- valid
check list(x) |- ls(x, y); -- invalid
check list(x) & x != nil |- exists u. ls(x, u) * u |-> nil; -- valid
check list(x) |- exists u. ls(x, u) * u |-> nil; -- invalid
check list(x) |- x = nil & emp | exists y. x |-> y * list(y); -- valid
check list(x) |- x = nil & emp | x |-> nil; -- invalid
check x |-> (nil, nil) |- tree(x); -- valid
check x |-> (l, l) * tree(l) |- tree(x); -- invalid
check x |-> (y, nil) * y |-> (nil, x) |- dll(x, y, nil, nil); -- valid
check x |-> (y, nil) * y |-> (nil, nil) |- dll(x, y, nil, nil); -- invalid
check x |-> 5 * ls(y, z) * z |-> 7 |- x != z; -- valid
