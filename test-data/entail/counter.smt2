(declare-sort Ref 0)
(declare-datatypes ((Node 0)) (((node (next Ref) (value Int)))))
(declare-heap (Ref Node))
(define-fun-rec twos ((x Ref) (n Int)) Bool
  (or (and (= x (as nil Ref)) (= n 0) (_ emp Ref Node))
      (exists ((cell Node)) (sep (pto x cell) (twos (next cell) (- n 2))))))
(define-fun large ((n Int)) Bool (< 0 300000 n))
(declare-const x Ref)
(declare-const n Int)
(declare-const k Int)
(assert (let ((list (twos x n))) (and list (large n))))
(check-sat) ; sat
(assert (= n (+ (* 2 k) 1)))
(check-sat) ; unsat
