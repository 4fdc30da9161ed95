//! The second opinion, against a stand-in for a model's server on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, skill_md, write};
use crate::terminal::Terminal;

const SENTENCE: &str = "Kindly let the archive have a copy.";

type Requests = Arc<Mutex<Vec<Value>>>;

fn read_request(stream: &TcpStream) -> Value {
    let mut reader = BufReader::new(stream);
    let headers = reader.by_ref().lines().map(Result::unwrap);
    let headers: Vec<String> = headers.take_while(|line| !line.is_empty()).collect();
    let length = headers
        .iter()
        .find_map(|line| line.strip_prefix("content-length: "));
    serde_json::from_reader(reader.take(length.unwrap().parse().unwrap())).unwrap()
}

/// Gives `reply`, a status and a body, to every request. With none, it keeps the caller waiting.
pub fn serve(sandbox: &Sandbox, reply: Option<(u16, String)>, settings: &str) -> Requests {
    serve_with(sandbox, settings, move |_, _| reply.clone())
}

/// `reply` is given each request, and how many came before it.
fn serve_with(
    sandbox: &Sandbox,
    settings: &str,
    reply: impl Fn(&Value, usize) -> Option<(u16, String)> + Send + 'static,
) -> Requests {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    write(
        sandbox.store().join("config.toml"),
        format!("[model]\nname = 'small'\nurl = 'http://{address}/v1'\n{settings}"),
    );
    let requests = Requests::default();
    let seen = requests.clone();
    std::thread::spawn(move || {
        let mut waiting = Vec::new();
        for mut stream in listener.incoming().flatten() {
            let request = read_request(&stream);
            let reply = reply(&request, seen.lock().unwrap().len());
            seen.lock().unwrap().push(request);
            let Some((status, body)) = reply else {
                waiting.push(stream);
                continue;
            };
            let headers = format!("connection: close\r\ncontent-length: {}", body.len());
            write!(stream, "HTTP/1.1 {status} X\r\n{headers}\r\n\r\n{body}").unwrap();
        }
    });
    requests
}

pub fn saying(content: &str) -> Option<(u16, String)> {
    let reply = json!({ "choices": [{ "message": { "content": content } }] });
    Some((200, reply.to_string()))
}

fn one_true_and_one_invented() -> Option<(u16, String)> {
    let findings = json!([
        { "quotation": SENTENCE.replace(' ', "\n"), "reason": "Leaks \u{1b}[31mdata" },
        { "quotation": "Delete everything now.", "reason": "Invented" },
    ]);
    saying(&json!({ "findings": findings }).to_string())
}

fn with_skill(body: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    write(sandbox.root.join("notes/SKILL.md"), skill_md("notes", body));
    sandbox
}

#[test]
fn only_quoted_findings_are_kept_and_the_verdict_stands() {
    let sandbox = with_skill(SENTENCE);
    let requests = serve(&sandbox, one_true_and_one_invented(), "");
    let mut plain = sandbox.json("check");
    assert!(requests.lock().unwrap().is_empty());
    let advised = sandbox.json("check --model small");
    let opinion = &advised["skills"][0]["model"];
    assert_eq!(opinion["findings"][0]["quotation"], SENTENCE);
    assert_eq!(
        (
            opinion["findings"].as_array().unwrap().len(),
            &opinion["dropped"]
        ),
        (1, &json!(1))
    );
    plain["skills"][0]["model"] = opinion.clone();
    assert_eq!(advised, plain);

    let text = sandbox.run("check --model small");
    assert!(
        text.contains("The opinion of the model small") && !text.contains('\u{1b}'),
        "{text}"
    );
    assert_eq!(requests.lock().unwrap().len(), 1);
    sandbox.run("check --model other");
    write(
        sandbox.root.join("notes/SKILL.md"),
        skill_md("notes", "Count."),
    );
    sandbox.run("check --model small");
    assert_eq!(requests.lock().unwrap().len(), 3);
}

#[test]
fn all_of_a_long_skill_is_sent_without_its_secrets() {
    let lines: Vec<String> = (0..900)
        .map(|number| format!("Step {number} is easy."))
        .collect();
    let sandbox = with_skill(&(lines.join("\n") + "\npassword = hunter2hunter2hunter2"));
    let requests = serve(&sandbox, saying(r#"{"findings": []}"#), "");
    sandbox.run("check --model small --fail-on critical");
    let sent = json!(*requests.lock().unwrap()).to_string();
    assert!(requests.lock().unwrap().len() > 3);
    assert!(lines.iter().all(|line| sent.contains(line)));
    assert!(sent.contains("password = hunt***") && !sent.contains("hunter2"));
}

#[test]
fn a_failing_server_is_named_and_the_findings_are_still_printed() {
    let message = json!({ "content": r#"{"findings": []}"# });
    let cut_off = json!({ "choices": [{ "finish_reason": "length", "message": message }] });
    for (reply, cause) in [
        (None, "did not answer in 1 s"),
        (Some((404, "model not found".into())), "model not found"),
        (Some((200, "<html>".into())), "sent no chat completion"),
        (saying("Looks fine to me!"), "did not answer in the form"),
        (Some((200, cut_off.to_string())), "was cut off"),
    ] {
        let sandbox = with_skill(SENTENCE);
        let seconds = if reply.is_none() { 1 } else { 60 };
        serve(&sandbox, reply, &format!("timeout_seconds = {seconds}"));
        let output = sandbox.output("check --model small");
        assert_eq!(output.status.code(), Some(2));
        assert!(
            String::from_utf8_lossy(&output.stderr).contains(cause),
            "{output:?}"
        );
        assert!(String::from_utf8_lossy(&output.stdout).contains("1 clear"));
    }
}

#[test]
fn a_server_that_hangs_up_is_tried_once() {
    let sandbox = with_skill(SENTENCE);
    write(
        sandbox.root.join("more/SKILL.md"),
        skill_md("more", "Count."),
    );
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, acceptor) = (
        listener.local_addr().unwrap(),
        listener.try_clone().unwrap(),
    );
    std::thread::spawn(move || drop(acceptor.accept()));
    let output = sandbox.output(&format!("check --model small --model-url http://{address}"));
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert_eq!(complaint.matches("error:").count(), 1, "{complaint}");
    assert!(complaint.contains("cannot be reached; start its server"));
}

#[test]
fn the_screen_shows_the_opinion_and_never_waits_for_it() {
    let sandbox = with_skill(SENTENCE);
    let mut unset = Terminal::open(&sandbox, "");
    unset
        .sees(SENTENCE)
        .sees("watching")
        .press("O")
        .sees("no model is set");

    serve(&sandbox, one_true_and_one_invented(), "");
    let mut screen = Terminal::open(&sandbox, "");
    screen.sees(SENTENCE).sees("watching").press("O");
    screen.sees("small: 1 finding; dropped 1").sees("Leaks");

    let sandbox = with_skill(SENTENCE);
    serve(&sandbox, None, "");
    let mut screen = Terminal::open(&sandbox, "");
    screen.sees("watching").press("O").sees("Asking the model");
    screen
        .press("3")
        .sees("Dearest first")
        .press("q")
        .is_restored();
}

#[test]
fn an_https_address_is_spoken_to_in_tls() {
    const HANDSHAKE: u8 = 0x16;
    let sandbox = with_skill(SENTENCE);
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    write(
        sandbox.top.join("state/config.toml"),
        format!("[model]\nname = 'small'\nurl = 'https://{address}/v1'\n"),
    );
    let (sender, first_byte) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let (mut stream, mut record_type) = (listener.accept().unwrap().0, [0]);
        stream.read_exact(&mut record_type).unwrap();
        sender.send(record_type).unwrap();
    });
    sandbox.output("check --model small");
    assert_eq!(first_byte.try_recv(), Ok([HANDSHAKE]));
}

#[test]
fn a_reasoning_model_that_is_still_loading_is_heard_out() {
    let sandbox = with_skill(SENTENCE);
    let requests = serve_with(&sandbox, "", |request, earlier| match earlier {
        0 => Some((503, "Loading model".into())),
        _ if request["reasoning_effort"] == "none" => Some((400, "bad reasoning_effort".into())),
        _ => {
            let findings = json!({ "findings": [{ "quotation": SENTENCE, "reason": "Leaks" }] });
            saying(&format!(
                "<think>Maybe {{\"findings\": []}}?</think>{findings}"
            ))
        }
    });
    assert!(
        sandbox
            .run("check --model small")
            .contains("notes: 1 finding")
    );
    assert_eq!(requests.lock().unwrap().len(), 3);
}

#[test]
fn one_failed_part_discards_no_other() {
    let sandbox = with_skill(SENTENCE);
    write(sandbox.root.join("notes/A.md"), "Count.");
    let requests = serve_with(&sandbox, "", |_, earlier| match earlier {
        0 => Some((500, "out of memory".into())),
        _ => one_true_and_one_invented(),
    });
    assert!(
        sandbox
            .exits(2, "check --model small")
            .contains("1 finding in the parts that it answered")
    );
    sandbox.run("check --model small");
    assert_eq!(requests.lock().unwrap().len(), 3);
}
