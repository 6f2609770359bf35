//! Writes the programs that are timed. Every function differs, so none shares a proof with another.

use std::fmt::Write;
use std::io;
use std::path::Path;

/// Ends a line that the benchmark extends, to time an edit.
pub(super) const EDIT_HERE: &str = " -- The benchmark edits this line.";

const FUNCTIONS_IN_GROUP: usize = 5;
const TYPES: &str = "\
private data Tree {
  Leaf,
  Fork(Tree, Int, Tree)
}

type Size = { @Int | @Int.0 >= 1 && @Int.0 <= 4096 };
";

/// How generated functions are spread over files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// One file
    File,
    /// Files of five functions, each importing the one before
    Deep,
    /// Files of five functions, and one that calls into them all
    Wide,
}

impl Shape {
    /// Writes about `functions` functions into `folder`.
    pub fn write(self, folder: &Path, functions: usize) -> io::Result<()> {
        let groups = 0..functions.div_ceil(FUNCTIONS_IN_GROUP);
        let save = |name: &str, text: String| std::fs::write(folder.join(name), text);
        let part = |n: usize, import: Option<usize>| {
            let header = import.map(|other| format!("import part_{other}(spend_{other});\n"));
            let text = format!("{}{TYPES}{}", header.unwrap_or_default(), group(n, import));
            save(&format!("part_{n}.vera"), text)
        };
        match self {
            Self::File => {
                let code: String = groups.map(|n| group(n, n.checked_sub(1))).collect();
                save("main.vera", format!("{TYPES}{code}"))
            }
            Self::Deep => groups.into_iter().try_for_each(|n| part(n, n.checked_sub(1))),
            Self::Wide => {
                let (mut imports, mut callers) = (String::new(), String::new());
                for n in groups {
                    part(n, None)?;
                    _ = writeln!(imports, "import part_{n};");
                    callers += &caller(&format!("main_{n}"), n, n);
                }
                save("main.vera", imports + &callers)
            }
        }
    }
}

/// One function of the group calls into the group numbered `other`.
fn group(n: usize, other: Option<usize>) -> String {
    let (most, caller) = (1000 + n, caller(&format!("tip_{n}"), n, other.unwrap_or(n)));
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
{caller}"
    )
}

fn caller(name: &str, n: usize, callee: usize) -> String {
    let most = 1000 + callee;
    format!(
        "
public fn {name}(@Bool -> @Int)
  requires(true)
  ensures(@Int.result >= {n})
  effects(pure)
{{
  let @Int = if @Bool.0 then {{ 10 }} else {{ 15 }};
  spend_{callee}({most}, @Int.0) + {n}
}}
"
    )
}
