//! The page, which ships in the binary.

use axum::Router;
use axum::http::header;
use axum::routing::get;

macro_rules! files {
    ($($kind:literal, $folder:literal => $path:literal: [$($name:literal),*]);*) => {
        &[$($((concat!($path, $name), $kind, include_str!(concat!($folder, $name)))),*),*]
    };
}

const FILES: &[(&str, &str, &str)] = files! {
    "text/html; charset=utf-8", "../web/" => "/": ["index.html"];
    "text/css; charset=utf-8", "../web/" => "/": ["base.css", "article.css", "list.css"];
    "image/svg+xml", "../web/" => "/": ["icon.svg"];
    "text/javascript; charset=utf-8", "../web/" => "/": [
        "address.js", "api.js", "archive.js", "article.js", "chart.js", "claims.js", "dom.js",
        "feeds.js", "filters.js", "finish.js", "highlight.js", "list.js", "live.js", "main.js",
        "marks.js", "pages.js", "paste.js", "queues.js", "report.js", "review.js", "rows.js",
        "session.js", "table.js", "undo.js", "upload.js", "verdict.js", "words.js"
    ];
    "text/plain; charset=utf-8", "../../data/samples/" => "/samples/": [
        "reliable.txt", "unreliable.txt", "overnight.csv"
    ]
};

pub(super) fn files<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.iter().fold(Router::new(), |router, &(path, kind, text)| {
        let path = path.strip_suffix("index.html").unwrap_or(path);
        router.route(path, get(([(header::CONTENT_TYPE, kind)], text)))
    })
}
