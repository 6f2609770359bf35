; An address that cannot be allocated again holds the only value that there is.
(declare-sort L 0)
(declare-datatype Unit ((unit)))
(declare-heap (L Unit))
(declare-const x L)
(assert (and (distinct x (as nil L)) (wand (pto x unit) false)))
(assert (not (pto x unit)))
(check-sat) ; sat
(assert (not (sep (pto x unit) true)))
(check-sat) ; unsat
