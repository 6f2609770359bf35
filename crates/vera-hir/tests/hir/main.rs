//! Items, names and source maps, on a database that holds nothing else.

mod hints;
mod imports;
mod incremental;
mod items;
mod resolution;
mod source_maps;
