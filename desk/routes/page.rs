//! The page, which ships in the binary.

use axum::Router;
use axum::http::header;
use axum::routing::get;

macro_rules! files {
    ($($kind:literal: [$($name:literal),*]),*) => {
        &[$($((concat!("/", $name), $kind, include_str!(concat!("../web/", $name)))),*),*]
    };
}

const FILES: &[(&str, &str, &str)] = files! {
    "text/html; charset=utf-8": ["index.html"],
    "text/css; charset=utf-8": ["base.css", "article.css", "queue.css"],
    "image/svg+xml": ["icon.svg"],
    "text/javascript; charset=utf-8": [
        "main.js", "api.js", "dom.js", "paste.js", "report.js", "verdict.js", "highlight.js",
        "claims.js", "marks.js", "queues.js", "rows.js", "reader.js", "upload.js"
    ]
};

pub(super) fn files<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.iter().fold(Router::new(), |router, &(path, kind, text)| {
        let path = path.strip_suffix("index.html").unwrap_or(path);
        router.route(path, get(([(header::CONTENT_TYPE, kind)], text)))
    })
}
