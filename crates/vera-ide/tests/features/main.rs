//! The editor features, asked at the `$0` in a text.

mod completion;
mod decorations;
mod fixes;
mod hover;
mod navigation;
mod refactorings;
mod rename;
mod robustness;
mod signature_help;

use std::path::PathBuf;

use tempfile::TempDir;
use vera_ide::{Change, Host, Location, Snapshot, TextEdit};

const CURSOR: &str = "$0";

/// Files in memory. `#` stands for a trivial pure contract.
struct Fixture {
    host: Host,
    files: Vec<(PathBuf, String)>,
    /// The file with the cursor, or else the first.
    path: PathBuf,
    offset: usize,
    folder: TempDir,
}

impl Fixture {
    fn new(text: &str) -> Self {
        Self::of_files(&[("main.vera", text)])
    }

    fn of_files(written: &[(&str, &str)]) -> Self {
        let (folder, mut host) = (TempDir::new().unwrap(), Host::default());
        let (mut change, mut files, mut cursor) = (Change::new(), Vec::new(), None);
        for (name, text) in written {
            let path = folder.path().canonicalize().unwrap().join(name);
            let text = text.replace(" # ", " requires(true) ensures(true) effects(pure) ");
            cursor = cursor.or(text.find(CURSOR).map(|offset| (path.clone(), offset)));
            let text = text.replace(CURSOR, "");
            change.set_text(&path, text.as_str());
            files.push((path, text));
        }
        host.apply(change);
        let (path, offset) = cursor.unwrap_or_else(|| (files[0].0.clone(), 0));
        Self { host, files, path, offset, folder }
    }

    fn snapshot(&self) -> Snapshot {
        self.host.snapshot()
    }

    fn workspace(&self) -> Vec<PathBuf> {
        self.files.iter().map(|(path, _)| path.clone()).collect()
    }

    fn text(&self) -> &str {
        &self.files.iter().find(|(path, _)| *path == self.path).unwrap().1
    }

    /// `file:line:column text`
    fn show(&self, location: &Location) -> String {
        let name = location.file.strip_prefix(self.folder.path().canonicalize().unwrap()).unwrap();
        let start = location.start;
        format!("{}:{}:{} {}", name.display(), start.line, start.column, location.text())
    }

    /// The text of each file after `edits`, with `#` put back.
    fn edited(&self, edits: &[TextEdit]) -> Vec<String> {
        let edit = |(path, text): &(PathBuf, String)| {
            let mut text = text.clone();
            for edit in edits.iter().rev().filter(|edit| edit.location.file == *path) {
                text.replace_range(edit.location.range.clone(), &edit.new_text);
            }
            text.replace(" requires(true) ensures(true) effects(pure) ", " # ")
        };
        self.files.iter().map(edit).collect()
    }
}

/// Uses every kind of binding and of name.
const TOUR: &str = "\
type Count = { @Int | @Int.0 >= 0 };
private data Span invariant(match @Span.0 { Span(@Int, @Int) -> @Int.1 <= @Int.0 }) { Span(Int, Int) }
effect Log { op note(String -> Unit); }
private forall<T where Eq<T>> fn same(@T /* left */, @T -> @Bool) # { eq(@T.1, @T.0) }
public fn tour(@Count, @Option<Int> -> @Int)
  requires(forall(@Nat, 3, fn(@Nat -> @Bool) effects(pure) { @Nat.0 < 3 }))
  ensures(@Int.result >= @Count.0)
  effects(pure)
{
  --@ hide same
  let Tuple<@Int, @Bool> = Tuple(1, same(1, 2));
  let @String = \"é \\(@Int.0)\";
  let @Int = match @Option<Int>.0 { Some(@Int) -> @Int.0, @Option<Int> -> helper(@Option<Int>.0) };
  handle[State<Int>](@Int = @Int.0) {
    get(@Unit) -> { resume(@Int.0) },
    put(@Int) -> { resume(()) } with @Int = @Int.1
  } in { apply_fn(fn(@Int -> @Int) effects(pure) { @Int.0 }, get(())) |> abs() }
}
where {
  fn helper(@Option<Int> -> @Int) # { option_unwrap_or(@Option<Int>.0, 0) }
}
";
