//! Writes the programs that are timed. Every function differs, so none shares a proof with another.

use std::fs;
use std::io;
use std::path::Path;

/// Generated functions come in groups of this many, so every size is rounded up to a multiple.
pub(super) const GROUP_SIZE: usize = 5;

/// Ends each line that an edit may extend.
const EDIT_HERE: &str = " -- The benchmark may edit this line.";

const TYPES: &str = "\
private data Tree {
  Leaf,
  Fork(Tree, Int, Tree)
}

type Size = { @Int | @Int.0 >= 1 && @Int.0 <= 4096 };
";

/// `count(n)` adds the numbers from 1 to `n` in a loop.
pub(super) const LOOP: &str = "\
private fn sum(@Nat, @Int -> @Int)
  requires(true)
  ensures(true)
  decreases(@Nat.0)
  effects(pure)
{
  if @Nat.0 == 0 then { @Int.0 } else { sum(@Nat.0 - 1, @Int.0 + @Nat.0) }
}

public fn count(@Nat -> @Int)
  requires(true)
  ensures(true)
  effects(pure)
{
  sum(@Nat.0, 0)
}
";

/// One file, all of whose obligations can be proved.
pub(super) fn program(functions: usize) -> String {
    let groups: String = (0..functions.div_ceil(GROUP_SIZE)).map(group).collect();
    format!("{TYPES}{groups}")
}

/// Writes one group to each file of a new folder. Each file imports the one before it.
pub(super) fn write_project(folder: &Path, files: usize) -> io::Result<()> {
    fs::create_dir(folder)?;
    for n in 0..files {
        let import = match n.checked_sub(1) {
            Some(previous) => format!("import part_{previous}(spend_{previous});\n"),
            None => String::new(),
        };
        fs::write(folder.join(format!("part_{n}.vera")), format!("{import}{TYPES}{}", group(n)))?;
    }
    Ok(())
}

/// Appends `code` to the body of a function in the middle of a generated program.
pub(super) fn extend_middle_body(program: &str, code: &str) -> String {
    let places: Vec<_> = program.match_indices(EDIT_HERE).map(|(offset, _)| offset).collect();
    let mut edited = program.to_owned();
    edited.insert_str(places[places.len() / 2], code);
    edited
}

/// Five functions, the last of which calls into the group before.
fn group(n: usize) -> String {
    let previous = n.saturating_sub(1);
    let (most, previous_most) = (1000 + n, 1000 + previous);
    format!(
        "
public fn spend_{n}(@Int, @Int -> @Int)
  requires(0 <= @Int.0 && @Int.0 <= @Int.1 && @Int.1 <= {most})
  ensures(@Int.result >= 0 && @Int.result <= @Int.1)
  effects(pure)
{{
  @Int.1 - @Int.0{EDIT_HERE}
}}

private fn least_{n}(@Tree -> @Int)
  requires(true)
  ensures(@Int.result <= {most})
  decreases(@Tree.0)
  effects(pure)
{{
  match @Tree.0 {{
    Leaf -> {most},
    Fork(@Tree, @Int, @Tree) -> min(@Int.0, min(least_{n}(@Tree.1), least_{n}(@Tree.0)))
  }}
}}

private fn seek_{n}(@Array<Int>, @Nat -> @Int)
  requires(@Nat.0 <= array_length(@Array<Int>.0))
  ensures(@Int.result < @Nat.0)
  decreases(@Nat.0)
  effects(pure)
{{
  if @Nat.0 == 0 then {{
    0 - 1
  }} else {{
    if @Array<Int>.0[@Nat.0 - 1] == {most} then {{
      @Nat.0 - 1
    }} else {{
      seek_{n}(@Array<Int>.0, @Nat.0 - 1)
    }}
  }}
}}

private fn pages_{n}(@Int, @Size -> @Int)
  requires(@Int.0 >= 0 && @Int.0 <= {most})
  ensures(@Int.result >= 0)
  effects(pure)
{{
  (@Int.0 + @Size.0 - 1) / @Size.0
}}

public fn tip_{n}(@Bool -> @Int)
  requires(true)
  ensures(@Int.result >= {n})
  effects(pure)
{{
  let @Int = if @Bool.0 then {{ 10 }} else {{ 15 }};
  spend_{previous}({previous_most}, @Int.0) + {n}
}}
"
    )
}
