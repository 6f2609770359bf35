//! `Http`, `Inference` and `DB`, against mocks on loopback and files of the test's own.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread::JoinHandle;

use crate::Project;

/// One HTTP message, with a body of its `content-length`.
pub(crate) fn read_message(stream: &TcpStream) -> String {
    let (mut reader, mut message) = (BufReader::new(stream), String::new());
    while !message.ends_with("\r\n\r\n") {
        assert_ne!(reader.read_line(&mut message).unwrap(), 0, "{message}");
    }
    let head = message.to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
    reader.take(length.map_or(0, |it| it.parse().unwrap())).read_to_string(&mut message).unwrap();
    message
}

/// Answers only once `count` requests have come, so they must overlap. Gives its URL and the requests.
fn mock(count: usize, status: u16, body: &'static str) -> (String, JoinHandle<Vec<String>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let serve = move || {
        let streams = Vec::from_iter(listener.incoming().take(count).map(Result::unwrap));
        let requests = streams.iter().map(read_message).collect();
        for mut stream in &streams {
            let length = body.len();
            write!(stream, "HTTP/1.1 {status} X\r\ncontent-length: {length}\r\n\r\n{body}")
                .unwrap();
        }
        requests
    };
    (url, std::thread::spawn(serve))
}

fn project(effects: &str, body: &str) -> Project {
    let project = Project::new();
    let head = "public fn main(@String -> @String) requires(true) ensures(true)";
    project.write("a.vera", format!("{head} effects(<{effects}>) {{ {body} }}"));
    project
}

#[test]
fn a_post_sends_its_body_and_a_bad_status_is_an_error() {
    let project = project("Http", r#"show(Http.post(@String.0, "[1]"))"#);
    let (url, requests) = mock(1, 200, "café");
    assert_eq!(project.run(&format!("run a.vera -- {url}/x")).stdout.trim(), "Ok(café)");
    let request = &requests.join().unwrap()[0];
    assert!(request.starts_with("POST /x ") && request.ends_with("\r\n[1]"), "{request}");

    let (url, _) = mock(1, 404, "");
    for url in [url.as_str(), "file:a.vera"] {
        let run = project.run(&format!("run a.vera -- {url}"));
        assert!(run.stdout.starts_with("Err("), "{run}");
    }
}

#[test]
fn requests_under_async_overlap() {
    let start = "let @Future<Result<String, String>> = async(Http.get(@String.0));";
    let both = "await(@Future<Result<String, String>>.1), await(@Future<Result<String, String>>.0)";
    let project = project("Http, Async", &format!("{start} {start} show([{both}])"));
    let (url, _) = mock(2, 200, "x");
    assert_eq!(project.run(&format!("run a.vera -- {url}")).stdout.trim(), "[Ok(x), Ok(x)]");
}

#[test]
fn a_model_gets_the_key_and_no_message_does() {
    const KEY: &str = "made-up-key-0123";
    let project = project("Inference", "show(Inference.complete(@String.0))");
    let ask = |url: &str| {
        let variables = [("VERA_OPENAI_API_KEY", KEY), ("VERA_INFERENCE_BASE_URL", url)];
        project.finish(project.command("run a.vera -- say\"hi").envs(variables))
    };
    let (url, requests) = mock(1, 200, r#"{"choices":[{"message":{"content":"hi"}}]}"#);
    assert_eq!(ask(&url).stdout.trim(), "Ok(hi)");
    let request = &requests.join().unwrap()[0];
    assert!(request.contains(KEY) && request.contains(r#""say\"hi""#), "{request}");

    let refused = ask(&mock(1, 401, "made-up-key-0123 is wrong").0).to_string();
    assert!(refused.contains("401") && !refused.contains(KEY), "{refused}");
}

#[test]
fn a_write_outlives_a_trap_and_a_parameter_stays_text() {
    let project = project(
        "DB",
        r#"DB.execute("CREATE TABLE IF NOT EXISTS t (x)", []);
           let @Result<Int, String> = DB.execute("BEGIN", []);
           assert(@Result<Int, String>.0 != Ok(-1));
           DB.execute("INSERT INTO t VALUES (?)", [Some(@String.0)]);
           assert(@String.0 == "last");
           show(DB.query("SELECT x FROM t", []))"#,
    );
    let run = |word: &str| {
        project
            .finish(project.command("run a.vera --").arg(word).env("VERA_DB_URL", "sqlite:///é.db"))
    };
    assert_eq!(run("'); DROP TABLE t; --").code, Some(1));
    assert_eq!(run("last").stdout.trim(), "Ok([[Some('); DROP TABLE t; --)], [Some(last)]])");
}
