//! The canonical form, by example. Its properties are tested in `xtask/fuzz`.

mod examples;

const CONSTRUCTS: &str = include_str!("constructs.vera");
const COMMENTS: &str = include_str!("comments.vera");
const ODD_PLACES: &str = include_str!("odd_places.vera");

fn format(text: &str) -> String {
    vera_fmt::format(&vera_syntax::parse(text)).unwrap_or_else(|why| panic!("{why}:\n{text}"))
}

fn function(body: &str) -> String {
    format!("fn f(-> @Int)\n  requires(true)\n  effects(pure)\n{{\n  {body}\n}}\n")
}
