//! Links, against a server of the test's own on this machine.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::samples::{TEXTS, story};
use super::{Article, Input, InputFile, ReadOptions, read_whole};
use crate::articles::links::Fetcher;

struct Server {
    port: u16,
    asked: Arc<Mutex<Vec<String>>>,
}

impl Server {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { port: listener.local_addr().unwrap().port(), asked: Arc::default() };
        let (port, asked) = (server.port, Arc::clone(&server.asked));
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let path = head[0].split(' ').nth(1).unwrap();
                asked.lock().unwrap().push(path.to_owned());
                let html = "200 OK\r\nContent-Type: text/html";
                let reply = match path.split_once('?').unwrap_or((path, "")) {
                    ("/story", _) => format!("{html}\r\n\r\n{}", story(1)),
                    ("/feed", _) => format!("200 OK\r\n\r\n{}", feed(port)),
                    ("/to", link) => format!("302 Found\r\nLocation: {link}\r\n\r\n"),
                    ("/loop", _) => "302 Found\r\nLocation: /loop\r\n\r\n".into(),
                    ("/cut", _) => format!("{html}\r\nContent-Length: 9000\r\n\r\n{}", story(1)),
                    ("/endless" | "/slow", _) => format!("{html}\r\n\r\n"),
                    _ => "402 Payment Required\r\n\r\n".into(),
                };
                let _ = write!(stream, "HTTP/1.1 {reply}");
                while path == "/endless" && stream.write_all(&[b'a'; 1 << 16]).is_ok() {}
                while path == "/slow" && stream.write_all(b"a").is_ok() {
                    std::thread::sleep(Duration::from_millis(20));
                }
            }
        });
        server
    }

    fn link(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    fn asked(&self) -> Vec<String> {
        std::mem::take(&mut self.asked.lock().unwrap())
    }

    fn read(&self, path: &str, options: &ReadOptions) -> Result<Vec<Article>, String> {
        open(InputFile::new(self.link(path), None), options)
    }
}

fn feed(port: u16) -> String {
    let item = |path| {
        format!(
            "<item><link>http://127.0.0.1:{port}/{path}</link><description>Teaser</description></item>"
        )
    };
    format!("<rss version='2.0'><channel>{}{}</channel></rss>", item("story"), item("paid"))
}

fn open(file: InputFile, options: &ReadOptions) -> Result<Vec<Article>, String> {
    let input = Input::open(&[file], options).map_err(|error| error.to_string())?;
    Ok(input.articles().flatten().collect())
}

fn options(follows_links: bool, allows_private_links: bool) -> ReadOptions {
    ReadOptions { follows_links, allows_private_links, ..ReadOptions::default() }
}

#[test]
fn only_what_is_named_is_fetched_and_only_once() {
    let server = Server::start();
    let link = server.link("/story");
    let [article] = &server.read("/story", &options(false, false)).unwrap()[..] else { panic!() };
    assert_eq!((article.text.as_str(), &article.provenance.url), (TEXTS[0], &Some(link.clone())));
    assert_eq!(server.read("/feed", &options(false, true)).unwrap()[0].text, "Teaser");
    let table = format!("text,url\n{link},{link}\n");
    let files = [("a.csv", table.as_bytes()), ("a.txt", link.as_bytes())];
    assert!(read_whole(&files, &options(false, true)).unwrap().iter().all(|it| it.text == link));
    assert_eq!(server.asked(), ["/story", "/feed"]);
}

#[test]
fn followed_links_give_the_articles_at_a_polite_rate() {
    let (server, started) = (Server::start(), Instant::now());
    let articles = server.read("/feed", &options(true, true)).unwrap();
    assert!(started.elapsed() >= Duration::from_secs(2));
    assert_eq!([&articles[0].text, &articles[1].text], [TEXTS[0], ""]);
    assert!(articles[1].unread.as_ref().unwrap().contains("paywall"));
    let link = server.link("/story");
    for (name, contents) in [("a.csv", format!("id,url\n1,{link}\n")), ("a.txt", link.clone())] {
        let articles = read_whole(&[(name, contents.as_bytes())], &options(true, true)).unwrap();
        assert_eq!(articles[0].text, TEXTS[0]);
    }
}

#[test]
fn a_link_from_a_feed_a_redirect_or_a_stranger_reaches_no_private_address() {
    let server = Server::start();
    let articles = server.read("/feed", &options(true, false)).unwrap();
    assert!(
        articles.iter().all(|it| it.unread.as_ref().unwrap().contains("--allow-private-links"))
    );
    assert_eq!(server.asked(), ["/feed"]);
    for host in ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"] {
        let link = format!("http://{host}:{}/story", server.port);
        let redirect = format!("/to?{link}");
        assert!(
            server.read(&redirect, &options(false, false)).unwrap_err().contains("private address")
        );
        assert!(
            open(InputFile::link(&link), &options(false, false))
                .unwrap_err()
                .contains("private address")
        );
        assert_eq!(server.asked(), [redirect]);
    }
    assert_eq!(server.read("/to?/story", &options(false, true)).unwrap()[0].text, TEXTS[0]);
    let file = tempfile::NamedTempFile::new().unwrap();
    for link in [file.path().display().to_string(), format!("file://{}", file.path().display())] {
        assert!(open(InputFile::link(&link), &options(false, true)).unwrap_err().contains("link"));
    }
}

#[test]
fn a_download_that_fails_or_never_ends_is_refused() {
    let server = Server::start();
    for (path, cause) in [
        ("/loop", "limit of 10 redirects"),
        ("/cut", "cannot be fetched"),
        ("/endless", "limit of 10 MB"),
        ("/paid", "402 Payment Required"),
    ] {
        let message = server.read(path, &options(false, true)).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
    let mut fetcher = Fetcher::new(false);
    fetcher.patience = Duration::from_millis(300);
    let error = fetcher.fetch(&server.link("/slow"), true, 1_000_000).unwrap_err();
    assert!(error.to_string().contains("timed out"), "{error}");
}
