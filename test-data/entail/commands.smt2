; Standard commands and annotations change no answer.
(set-option :produce-models true)
(declare-sort Location)
(define-sort L () Location)
(declare-heap (L L))
(declare-const x L)
(define-const none L (as nil L))
(echo "a ""quoted"" word")
(assert (! (pto x (! none :named target)) :named cell :weight 2))
(check-sat) ; sat
(get-model)
(get-value (x))
(get-info :reason-unknown)
(assert (! (not (pto x (as x L))) :named loop))
(check-sat) ; sat
(assert (not (and cell (= target none))))
(check-sat) ; unsat
(get-unsat-core)
(get-proof)
(exit)
