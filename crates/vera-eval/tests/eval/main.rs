//! The evaluator's public interface. What programs compute is tested in `test-data`.

mod domains;
mod generate;
mod interface;
