//! A project's root, and the verification of the modules that a program reaches.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use vera_ide::{Change, Concern, Host, Options, Policy, Report};

struct Project {
    _folder: TempDir,
    root: PathBuf,
}

impl Project {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self { root: folder.path().canonicalize().unwrap(), _folder: folder }
    }

    /// `main` imports `billing.tax`, which imports `util.num`, whose function has this body.
    fn nested(has_module_lines: bool, body: &str) -> Self {
        let project = Self::new();
        let line = |path| if has_module_lines { format!("module {path};") } else { String::new() };
        project.write("util/num.vera", &line("util.num"), &function("num", body));
        let header = line("billing.tax") + "import util.num;";
        project.write("billing/tax.vera", &header, &function("tax", "num(@Int.0)"));
        project.write("main.vera", "import billing.tax;", &function("main", "tax(@Int.0)"));
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    fn write(&self, name: &str, header: &str, declarations: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), format!("{header}\n{declarations}")).unwrap();
    }

    /// A host for which the project's folder was named.
    fn host(&self) -> Host {
        host(|options| options.folders = vec![self.root.clone()])
    }

    /// Each diagnostic, as its code and its file.
    fn findings(&self, report: &Report) -> Vec<String> {
        let shown = report.diagnostics.iter().map(|found| {
            let file = found.location.as_ref().unwrap().file.strip_prefix(&self.root).unwrap();
            format!("{} {}", found.code.unwrap(), file.display())
        });
        shown.collect()
    }

    fn verify(&self, host: &Host, name: &str) -> Vec<String> {
        self.findings(&host.snapshot().verify(self.path(name)).unwrap())
    }
}

fn host(configure: impl FnOnce(&mut Options)) -> Host {
    let mut options = Options::default();
    options.count_executions = true;
    configure(&mut options);
    Host::new(options)
}

/// A function that promises a result that is not negative.
fn function(name: &str, body: &str) -> String {
    format!(
        "public fn {name}(@Int -> @Int) requires(true) ensures(@Int.result >= 0) effects(pure) \
         {{ {body} }}\n"
    )
}

const TRUE: &str = "max(@Int.0, 0)";
const FALSE: &str = "@Int.0";
const NOTHING: [&str; 0] = [];

#[test]
fn a_module_line_names_the_root_only_if_it_names_the_files_folders() {
    let project = Project::nested(true, TRUE);
    let plain = Host::default();
    assert_eq!(project.verify(&plain, "billing/tax.vera"), NOTHING);
    assert_eq!(
        plain.snapshot().project_root(project.path("billing/tax.vera")),
        Ok(project.root.clone())
    );

    project.write("other/tax.vera", "module billing.tax; import util.num;", "");
    assert_eq!(project.verify(&plain, "other/tax.vera"), ["E012 other/tax.vera"]);
}

#[test]
fn without_a_module_line_the_root_is_the_folder_or_the_one_given() {
    let project = Project::nested(false, TRUE);
    let mut plain = Host::default();
    assert_eq!(project.verify(&plain, "billing/tax.vera")[0], "E012 billing/tax.vera");
    assert!(plain.set_folders(std::slice::from_ref(&project.root)));
    assert_eq!(project.verify(&plain, "billing/tax.vera"), NOTHING);

    let explicit = host(|options| options.root = Some(project.path("billing/..")));
    assert_eq!(project.verify(&explicit, "billing/tax.vera"), NOTHING);
}

#[test]
fn an_explicit_root_overrides_a_module_line() {
    let project = Project::nested(true, TRUE);
    project.write("vendor/util/num.vera", "", &function("num", FALSE));
    let explicit = host(|options| options.root = Some(project.path("vendor")));
    assert_eq!(project.verify(&explicit, "billing/tax.vera"), ["E500 vendor/util/num.vera"]);
}

#[test]
fn the_entry_files_folder_comes_before_the_root() {
    let project = Project::nested(true, TRUE);
    project.write("app/main.vera", "import billing.tax;", "");
    let mut host = project.host();
    assert_eq!(project.verify(&host, "app/main.vera"), NOTHING);

    project.write("app/util/num.vera", "", &function("num", FALSE));
    let mut change = Change::new();
    change.reload(project.path("app/util/num.vera"));
    assert!(host.apply(change));
    for host in [host, project.host()] {
        assert_eq!(project.verify(&host, "app/main.vera"), ["E500 app/util/num.vera"]);
        assert_eq!(project.verify(&host, "main.vera"), NOTHING);
    }
}

#[test]
fn files_in_memory_have_roots_too() {
    let mut host = host(|options| options.folders = vec!["/nowhere".into()]);
    let mut change = Change::new();
    change.set_text("/nowhere/app/main.vera", "import lib.a;");
    change.set_text("/nowhere/app/lib/a.vera", "import lib.b; import shared;");
    change.set_text("/nowhere/app/lib/b.vera", "");
    change.set_text("/nowhere/shared.vera", "");
    host.apply(change);
    let imports = host.snapshot().imports("/nowhere/app/main.vera").unwrap();
    let expected = ["app/lib/b.vera", "shared.vera", "app/lib/a.vera"];
    assert_eq!(imports, expected.map(|name| Path::new("/nowhere").join(name)));
}

#[test]
fn a_shared_module_is_analysed_once() {
    for has_module_lines in [true, false] {
        let project = Project::nested(has_module_lines, TRUE);
        // A `module` line makes even a folder above the project harmless.
        let named = if has_module_lines { project.root.parent().unwrap() } else { &project.root };
        let host = host(|options| options.folders = vec![named.to_owned()]);
        assert_eq!(project.verify(&host, "main.vera"), NOTHING);
        let first = host.take_executions();
        assert_eq!(first.of("checked_body"), 3);
        assert!(first.of("obligations") >= 3);

        assert_eq!(project.verify(&host, "billing/tax.vera"), NOTHING);
        assert_eq!(project.verify(&host, "util/num.vera"), NOTHING);
        let later = host.take_executions();
        assert_eq!((later.of("checked_body"), later.of("obligations")), (0, 0));
    }
}

#[test]
fn a_false_contract_in_an_import_fails_unless_imports_are_trusted() {
    let project = Project::nested(true, FALSE);
    let main = project.path("main.vera");
    let report = project.host().snapshot().verify(&main).unwrap();
    assert_eq!(project.findings(&report), ["E500 util/num.vera"]);

    let trusting = host(|options| options.trust_imports = true);
    let trusted = trusting.snapshot().verify(&main).unwrap();
    assert!(trusted.is_ok());
    let (verified, trusted) = (report.verification.unwrap(), trusted.verification.unwrap());
    assert_eq!(verified.obligations, trusted.obligations);
    assert_eq!((verified.modules, trusted.modules), (3, 1));

    assert!(project.host().snapshot().verify_function(&main, "main").unwrap().is_ok());
}

#[test]
fn an_imports_finding_is_reported_once_and_is_not_counted() {
    let project = Project::nested(true, "assume(@Int.0 >= 0); @Int.0");
    project.write("both.vera", "import billing.tax; import util.num;", "");
    let snapshot = project.host();
    let snapshot = snapshot.snapshot();
    let report = snapshot.verify(project.path("both.vera")).unwrap();
    assert_eq!(project.findings(&report), ["W003 util/num.vera"]);
    let verification = report.verification.unwrap();
    assert_eq!((verification.assumptions, verification.modules), (0, 3));
    assert_eq!(
        snapshot.count_modules(&["both.vera", "main.vera"].map(|it| project.path(it))),
        Ok(4)
    );
}

#[test]
fn strictness_reaches_imports() {
    let strictly = |body| {
        let project = Project::nested(true, body);
        let host = project.host();
        project.findings(&host.snapshot().verify_strictly(project.path("main.vera"), None).unwrap())
    };
    assert_eq!(strictly(TRUE), NOTHING);
    assert_eq!(strictly("max(@Int.0 + 1, 0)"), ["E560 util/num.vera"]);
}

#[test]
fn a_false_generic_in_an_import_is_reported_once_whoever_uses_it() {
    let project = Project::new();
    let generic = "public forall<T> fn pick(@T, @Int -> @Int)
        requires(true) ensures(@Int.result >= 0) effects(pure) { @Int.0 }";
    project.write("lib.vera", "", generic);
    project.write("user.vera", "import lib;", &function("user", "pick(true, @Int.0)"));
    project.write("main.vera", "import user;", "");
    let host = project.host();
    for entry in ["user.vera", "main.vera"] {
        assert_eq!(project.verify(&host, entry), ["E500 lib.vera"], "{entry}");
    }
}

#[test]
fn a_generic_in_an_import_is_judged_at_the_types_of_every_user() {
    let project = Project::new();
    let generic = "public forall<T where Eq<T>> fn same(@T -> @Bool)
        requires(true) ensures(@Bool.result) effects(pure) { @T.0 == @T.0 }";
    project.write("lib.vera", "", generic);
    let user =
        |argument| function("user", &format!("if same({argument}) then {{ 1 }} else {{ 0 }}"));
    project.write("ints.vera", "import lib;", &user("1"));
    project.write("floats.vera", "import lib;", &user("1.5"));
    project.write("good.vera", "import ints;", "");
    project.write("bad.vera", "import floats;", "");
    project.write("both.vera", "import good; import bad;", "");
    let host = project.host();
    assert_eq!(project.verify(&host, "good.vera"), NOTHING);
    assert_eq!(project.verify(&host, "bad.vera"), ["E500 lib.vera"]);
    assert_eq!(project.verify(&host, "both.vera"), ["E500 lib.vera"]);
}

#[test]
fn in_a_run_an_importer_leaves_findings_to_their_own_file_but_still_fails() {
    let project = Project::nested(true, "assume(@Int.0 >= 0); assume(@Int.0 >= 1); @Int.0");
    let host = project.host();
    let in_run = |files: &[&str], policy: Policy| {
        let files = Vec::from_iter(files.iter().map(|name| project.path(name)));
        let snapshot = host.snapshot().for_run(&files).unwrap();
        project.findings(&snapshot.verify_with_policy(&files[0], None, &policy).unwrap())
    };
    let both = ["main.vera", "util/num.vera"];
    assert_eq!(in_run(&both[..1], Policy::default()), ["W003 util/num.vera"; 2]);
    assert_eq!(in_run(&both, Policy::default()), NOTHING);
    let no_assume = Policy::default().deny(Concern::Assume);
    assert_eq!(in_run(&both[..1], no_assume.clone()), ["E561 util/num.vera"; 2]);
    assert_eq!(in_run(&both, no_assume), ["E561 util/num.vera"]);
}

#[test]
fn mending_an_import_clears_its_importers() {
    let project = Project::nested(true, FALSE);
    let mut host = project.host();
    assert_eq!(project.verify(&host, "main.vera"), ["E500 util/num.vera"]);
    let mut change = Change::new();
    change.set_text(project.path("util/num.vera"), function("num", TRUE));
    host.apply(change);
    assert_eq!(project.verify(&host, "main.vera"), NOTHING);
}

#[test]
fn each_file_of_a_chain_adds_the_same_work() {
    let work = |length: usize| {
        let project = Project::new();
        let name = |index| format!("d{index}/m.vera");
        for index in 0..length {
            let import =
                if index == 0 { String::new() } else { format!("import d{}.m;", index - 1) };
            project.write(&name(index), &import, &function(&format!("f{index}"), TRUE));
        }
        let host = project.host();
        for index in 0..length {
            assert_eq!(project.verify(&host, &name(index)), NOTHING);
        }
        let asked = host.snapshot().progress().unwrap().asked as usize;
        [host.take_executions().total(), host.known_files().len(), asked]
    };
    let (short, medium, long) = (work(5), work(10), work(15));
    for measure in 0..3 {
        assert_eq!(long[measure] - medium[measure], medium[measure] - short[measure]);
    }
}
