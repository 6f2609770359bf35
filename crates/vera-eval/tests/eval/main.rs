//! The evaluator's public interface. What programs compute is tested in `test-data`.

mod arguments;
mod domains;
mod facts;
mod generate;
mod interface;
