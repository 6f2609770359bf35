; A constructor without fields has one value, so a cell is known by its address alone.
(declare-sort L 0)
(declare-datatypes ((Unit 0) (Mark 0)) (((unit)) (mark)))
(declare-heap (L Unit))
(declare-const x L)
(declare-const u Unit)
(define-fun-rec many ((n Int)) Bool
  (or (and (= n 0) sep.emp) (exists ((y L)) (and (> n 0) (sep (pto y unit) (many (- n 1)))))))
(assert (pto x u))
(check-sat) ; sat
(assert (not (many 2)))
(check-sat) ; sat
(assert (not (pto x unit)))
(check-sat) ; unsat
