use vera_ide::{Change, Executions, Host, Options, Report, Status};

pub(crate) const MAIN: &str = "/project/main.vera";
pub(crate) const LIBRARY: &str = "/project/library.vera";

pub(crate) fn function(head: &str, requires: &str, ensures: &str, body: &str) -> String {
    format!(
        "public fn {head}\n  requires({requires})\n  ensures({ensures})\n  effects(pure)\n{{\n  {body}\n}}\n\n"
    )
}

pub(crate) fn counting() -> Options {
    let mut options = Options::default();
    options.count_executions = true;
    options
}

pub(crate) struct Project {
    pub(crate) host: Host,
    files: Vec<(&'static str, String)>,
}

pub(crate) struct Run {
    pub(crate) report: Report,
    pub(crate) executions: Executions,
}

impl Run {
    pub(crate) fn solved(&self) -> usize {
        self.executions.of("solve")
    }

    pub(crate) fn typed(&self) -> usize {
        self.executions.of("checked_body")
    }

    pub(crate) fn count(&self, status: Status) -> usize {
        self.report.verification.as_ref().unwrap().count(status)
    }

    pub(crate) fn errors(&self) -> Vec<(&str, u32)> {
        let errors = self.report.errors();
        errors
            .map(|error| (error.code.unwrap(), error.location.as_ref().unwrap().start.line))
            .collect()
    }
}

impl Project {
    pub(crate) fn new(files: &[(&'static str, &str)]) -> Project {
        Project::on(Host::new(counting()), files)
    }

    pub(crate) fn on(host: Host, files: &[(&'static str, &str)]) -> Project {
        let mut project = Project { host, files: Vec::new() };
        files.iter().for_each(|(path, text)| project.set(path, text));
        project
    }

    pub(crate) fn verified(files: &[(&'static str, &str)]) -> Project {
        let project = Project::new(files);
        let cold = project.verify(MAIN);
        assert!(cold.solved() > 0 && cold.typed() > 0, "{:?}", cold.report.diagnostics);
        project
    }

    pub(crate) fn set(&mut self, path: &'static str, text: &str) {
        self.files.retain(|(known, _)| *known != path);
        self.files.push((path, text.to_owned()));
        let mut change = Change::new();
        change.set_text(path, text);
        self.host.apply(change);
    }

    pub(crate) fn verify(&self, path: &str) -> Run {
        let report = self.host.snapshot().verify(path).unwrap();
        Run { report, executions: self.host.take_executions() }
    }

    /// Verifies the main file after an edit, and requires a new database to say the same.
    pub(crate) fn edit(&mut self, path: &'static str, text: &str) -> Run {
        self.set(path, text);
        let warm = self.verify(MAIN);
        let files: Vec<_> = self.files.iter().map(|(path, text)| (*path, text.as_str())).collect();
        assert_eq!(warm.report, Project::new(&files).verify(MAIN).report, "after setting:\n{text}");
        warm
    }

    pub(crate) fn replace(&mut self, path: &'static str, old: &str, new: &str) -> Run {
        let text = &self.files.iter().find(|(known, _)| *known == path).unwrap().1;
        assert_eq!(text.matches(old).count(), 1, "{old}");
        self.edit(path, &text.replace(old, new))
    }
}
