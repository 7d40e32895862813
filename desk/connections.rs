//! Accepts connections. `axum::serve` would bound neither their number nor a silent client's stay.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::{Extension, Router};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

/// Further ones wait in the system's backlog.
const MOST_CONNECTIONS: usize = 512;
const HEADER_TIME: Duration = Duration::from_secs(30);
const HEADER_BYTES: usize = 64 << 10;

/// This machine's address, as the client dialled it.
#[derive(Clone, Copy)]
pub(super) struct OwnAddress(pub IpAddr);

pub(super) async fn accept(listener: TcpListener, routes: Router) {
    let places = Arc::new(Semaphore::new(MOST_CONNECTIONS));
    while let Ok(place) = Arc::clone(&places).acquire_owned().await {
        let accepted = listener.accept().await;
        let Ok((own, stream)) = accepted.and_then(|(it, _)| Ok((it.local_addr()?, it))) else {
            // Out of file descriptors, as a rule.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let service = routes.clone().layer(Extension(OwnAddress(own.ip().to_canonical())));
        tokio::spawn(async move {
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new())
                .header_read_timeout(HEADER_TIME)
                .max_buf_size(HEADER_BYTES);
            // A client that breaks off is its own affair.
            let _ = http
                .serve_connection(TokioIo::new(stream), TowerToHyperService::new(service))
                .await;
            drop(place);
        });
    }
}
