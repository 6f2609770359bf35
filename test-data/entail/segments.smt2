(set-logic QF_SHLS)
(set-info :status unsat)
(declare-sort Ref 0)
(declare-datatypes ((Node 0)) (((node (next Ref)))))
(declare-heap (Ref Node))
(define-fun-rec segment ((in Ref) (out Ref)) Bool
  (or (and (= in out) (_ emp Ref Node))
      (exists ((u Ref)) (and (distinct in out) (sep (pto in (node u)) (segment u out))))))
(check-sat) ; sat
(declare-const x Ref)
(declare-const y Ref)
(declare-const z Ref)
(assert (sep (segment x y) (segment y z)))
(assert (not (segment x z)))
(check-sat) ; sat
(assert (= z (as nil Ref)))
(check-sat) ; unsat
