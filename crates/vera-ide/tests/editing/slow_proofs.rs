use std::thread::JoinHandle;

use vera_ide::{Analysis, Cancelled, Status};

use super::*;

fn names(analysis: &Analysis) -> Vec<&str> {
    analysis.functions.iter().map(|function| function.name.as_str()).collect()
}

/// Starts an analysis, and waits until only `pending` functions are left.
fn start(editor: &Editor, pending: usize) -> (Analysis, JoinHandle<Result<Analysis, Cancelled>>) {
    let (snapshot, (sender, partials)) = (editor.host.snapshot(), mpsc::channel());
    let thread = std::thread::spawn(move || snapshot.analyze(MAIN, |it| _ = sender.send(it)));
    (partials.iter().find(|partial| partial.pending == pending).unwrap(), thread)
}

fn analyze(text: &str) -> Analysis {
    Editor::new(&[(MAIN, text)]).host.snapshot().analyze(MAIN, |_| {}).unwrap()
}

#[test]
fn a_long_proof_outlives_edits_elsewhere_and_holds_up_none() {
    let slow = at_least("slow", SLOW);
    let mut editor = Editor::new(&[(MAIN, &(slow.clone() + &at_least("quick", 1)))]);
    let (partial, first) = start(&editor, 1);
    assert_eq!(names(&partial), ["quick"]);

    editor.set(MAIN, &format!("{slow} this does not parse"));
    assert!(first.join().unwrap().is_err());
    assert!(editor.host.snapshot().analyze(MAIN, |_| {}).unwrap().diagnostics[0].is_error());

    editor.set(
        MAIN,
        &format!("\n{slow}{}", function("quick", "true", "@Int.result > 0", "pure", "0")),
    );
    let (partial, last) = start(&editor, 1);
    assert_eq!(partial.diagnostics[0].code, Some("E500"));

    editor.stage.released.store(true, SeqCst);
    let analysis = last.join().unwrap().unwrap();
    assert_eq!(analysis.functions[0].statuses, [Status::Verified; 2]);
    assert_eq!(editor.stage.slow_starts.load(SeqCst), 1);
    assert!(editor.killed.try_recv().is_err());
}

#[test]
fn many_long_proofs_leave_room_for_the_edited_function() {
    let slow = |n| {
        function(
            &format!("slow{n}"),
            "true",
            &format!("@Int.result >= {n}"),
            "pure",
            &format!("max(@Int.0, {SLOW})"),
        )
    };
    let slow: String = (0..20).map(slow).collect();
    let mut editor = Editor::new(&[(MAIN, &slow)]);
    start(&editor, 20);
    editor.set(MAIN, &(slow + &at_least("quick", 1)));
    assert_eq!(names(&start(&editor, 20).0), ["quick"]);
    editor.host.stop_proofs();
}

#[test]
fn a_proof_is_killed_when_its_function_changes_goes_or_is_closed() {
    for next in [Some(at_least("slow", 1)), Some(at_least("other", 1)), None] {
        let mut editor = Editor::new(&[(MAIN, &at_least("slow", SLOW))]);
        start(&editor, 1);
        if let Some(text) = next {
            editor.set(MAIN, &text);
            editor.host.snapshot().analyze(MAIN, |_| {}).unwrap();
        } else {
            let mut change = Change::new();
            change.clear_text(MAIN);
            editor.host.apply(change);
            editor.host.stop_proofs_of_closed_files();
        }
        editor.killed.recv().unwrap();
    }
}

#[test]
fn a_crash_or_a_timeout_costs_one_function() {
    for number in [CRASH, LATE] {
        let analysis = analyze(&(at_least("bad", number) + &at_least("good", 1)));
        assert_eq!(analysis.functions[0].count(Status::Timeout), 1);
        assert_eq!(analysis.functions[1].statuses, [Status::Verified; 2]);
    }
}

#[test]
fn beside_an_error_only_what_cannot_reach_it_is_proved() {
    let others = plain("caller", "pure", "bad(1)")
        + &plain("above", "pure", "caller(1)")
        + &at_least("apart", 1);
    for body in ["true", "1 + * 2"] {
        assert_eq!(names(&analyze(&(plain("bad", "pure", body) + &others))), ["apart"]);
    }
    let in_a_type =
        "type Odd = { @Int | bad(@Int.0) > 0 };\n".to_owned() + &plain("bad", "pure", "true");
    for text in [in_a_type, "type Lost = Absent;\n".to_owned()] {
        assert!(analyze(&(text + &at_least("apart", 1))).functions.is_empty());
    }
}

#[test]
fn an_analysis_agrees_with_verify_on_every_test_program() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../test-data/examples");
    let snapshot = Host::default().snapshot();
    let paths = snapshot.sources_under(&[folder]).unwrap();
    assert!(!paths.is_empty());
    for path in paths {
        let analysis = snapshot.analyze(&path, |_| {}).unwrap();
        assert_eq!(
            analysis.diagnostics,
            Host::default().snapshot().verify(&path).unwrap().diagnostics
        );
    }
}

#[test]
fn an_interrupted_speculation_stops_its_proof() {
    let editor = Editor::new(&[(MAIN, "")]);
    let mut speculation = editor.speculate();
    let interrupter = speculation.interrupter();
    let thread =
        std::thread::spawn(move || speculation.assess(MAIN, &edit(MAIN, &at_least("slow", SLOW))));
    while editor.stage.slow_starts.load(SeqCst) == 0 {
        std::thread::yield_now();
    }
    interrupter.interrupt();
    assert!(thread.join().unwrap().is_err());
    editor.killed.recv().unwrap();
}

#[test]
fn collecting_garbage_waits_for_running_proofs_and_repeats_none() {
    let mut editor = Editor::new(&[(MAIN, &at_least("slow", SLOW))]);
    assert!(!editor.host.collect_garbage());
    start(&editor, 1);
    // Each version leaves behind what was computed for its names.
    for version in 0..15 {
        let functions = (0..100).map(|number| at_least(&format!("f{version}_{number}"), 0));
        editor.set(LIB, &functions.collect::<String>());
        assert!(editor.host.snapshot().check(LIB).unwrap().is_ok());
        assert!(!editor.host.collect_garbage());
    }

    editor.stage.released.store(true, SeqCst);
    let before = editor.host.snapshot().analyze(MAIN, |_| {}).unwrap();
    let (old, problems) = (editor.host.snapshot(), editor.stage.problems.load(SeqCst));
    assert!(editor.host.collect_garbage() && !editor.host.collect_garbage());
    assert!(old.check(MAIN).is_err());
    assert_eq!(editor.host.snapshot().analyze(MAIN, |_| {}).unwrap(), before);
    assert_eq!(editor.stage.problems.load(SeqCst), problems);
}
