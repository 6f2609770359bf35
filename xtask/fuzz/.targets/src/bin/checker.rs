#![no_main]
vera_fuzz::target!(Checker);
