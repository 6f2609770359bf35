#![no_main]
vera_fuzz::target!(Smt2);
