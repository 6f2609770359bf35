//! `vera serve`, on a free port of loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use crate::Project;
use crate::effects::read_message;

const HANDLER: &str = r#"
private fn spin(@Int -> @String) requires(true) ensures(true) effects(<Diverge>) { spin(@Int.0) }

public fn handle(@Request -> @Response) requires(true) ensures(true) effects(<HttpServer, State<Int>, Diverge>) {
  put(get(()) + 1);
  match @Request.0 {
    Request(_, @String /* path */, _, @String /* body */) -> {
      assert(@String.1 != "/secret");
      let @String = if @String.1 == "/spin" then { spin(0) } else { show(get(())) };
      Response(200, map_insert(map_new(), "x-echo", @String.1), @String.0)
    }
  }
}
"#;

struct Server {
    child: Child,
    address: String,
}

impl Server {
    fn start(project: &Project) -> Server {
        project.write("a.vera", HANDLER);
        let mut command = project.command("serve a.vera --port 0 --request-timeout-ms 1500");
        let child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (mut server, mut line) = (Server { child, address: String::new() }, String::new());
        BufReader::new(server.child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        server.address =
            line.split(' ').find_map(|it| it.strip_prefix("http://")).unwrap().to_owned();
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

#[test]
fn one_connection_serves_isolated_requests_and_survives_their_failures() {
    let project = Project::new();
    let server = Server::start(&project);
    assert!(server.address.starts_with("127.0.0.1:"));
    let mut stream = TcpStream::connect(&server.address).unwrap();
    let mut post = |path: &str, length: usize, body: &str| {
        let request =
            format!("POST {path} HTTP/1.1\r\nhost: a\r\ncontent-length: {length}\r\n\r\n{body}");
        stream.write_all(request.as_bytes()).unwrap();
        read_message(&stream)
    };
    for (path, body, kind) in [
        ("/secret", "", "assertion_failed"),
        ("/spin", "", "timeout"),
        ("/", "a\r\nset-cookie: b", "invalid_response"),
    ] {
        let failed = post(path, body.len(), body);
        assert!(failed.starts_with("HTTP/1.1 500") && failed.contains(kind), "{failed}");
        assert!(!failed.contains("secret") && !failed.contains("cookie"), "{failed}");

        let next = post("/", 2, "hi");
        assert!(next.contains("x-echo: hi\r\n") && next.ends_with("\r\n1"), "{next}");
    }
    assert!(post("/", 9 << 20, "").starts_with("HTTP/1.1 413"));
}

#[test]
fn a_program_without_a_handler_is_refused() {
    let run = Project::new().run("serve proved.vera --port 0");
    assert!(run.code == Some(1) && run.stderr.contains("`handle`"), "{run}");
}
