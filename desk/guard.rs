//! Who may use the desk.
//!
//! Any page in the user's browser can send requests to loopback. Its `Origin` gives it away, or,
//! where it has pointed a name of its own at this machine, its `Host`.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use anyhow::{Result, ensure};
use axum::Extension;
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

use super::Desk;
use super::accounts::TOKEN_PREFIX;
use super::body::Incoming;
use super::caller::Caller;
use super::connections::OwnAddress;
use super::problem::Problem;

const TOKEN_VARIABLE: &str = "NEWSJURY_TOKEN";
const LEAST_TOKEN_CHARACTERS: usize = 16;
const BROWSER_RULES: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
         require-trusted-types-for 'script'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

pub(crate) struct Guard {
    names: Vec<String>,
    token: Option<String>,
    is_token_ours: bool,
    needs_login: bool,
}

impl Guard {
    /// A shared desk that has neither accounts nor a token makes up a token.
    pub(crate) fn new(address: IpAddr, names: &[String], has_accounts: bool) -> Result<Self> {
        let given = std::env::var_os(TOKEN_VARIABLE).filter(|token| !token.is_empty());
        let given = given.map(|token| token.to_string_lossy().into_owned());
        ensure!(
            given.as_ref().is_none_or(|token| token.len() >= LEAST_TOKEN_CHARACTERS
                && token.bytes().all(|byte| byte.is_ascii_graphic())),
            "{TOKEN_VARIABLE} must be {LEAST_TOKEN_CHARACTERS} or more ASCII characters, with no spaces"
        );
        let host_alone = |name: &String| {
            let host = host_of(name.trim());
            host.ok_or_else(|| {
                anyhow::anyhow!("--allow-host takes a name such as desk.example.org, not {name:?}")
            })
        };
        let names = names.iter().map(host_alone).collect::<Result<Vec<_>>>()?;
        let needs_login = given.is_some() || !address.is_loopback() || !names.is_empty();
        let is_token_ours = needs_login && given.is_none() && !has_accounts;
        let token = given.or(is_token_ours.then(|| format!("{:032x}", rand::random::<u128>())));
        if !address.is_loopback() {
            tracing::warn!(
                "other machines can reach the desk, over plain HTTP. On a network that you do not \
                 trust, put an HTTPS proxy in front"
            );
        }
        Ok(Self { names, token, is_token_ours, needs_login })
    }

    /// What to open. A token of the user's own is not printed.
    pub(crate) fn link(&self, mut address: SocketAddr) -> String {
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        match self.token.as_ref().filter(|_| self.is_token_ours) {
            Some(token) => format!("http://{address}/#token={token}"),
            None => format!("http://{address}/"),
        }
    }

    /// With the variable that gives it to another process.
    pub(super) fn token(&self) -> Option<(&'static str, String)> {
        Some(TOKEN_VARIABLE).zip(self.token.clone())
    }

    fn is_own(&self, host: &str, own: IpAddr) -> bool {
        let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
        host == "localhost"
            || address.is_ok_and(|address| address.is_loopback() || address == own)
            || self.names.iter().any(|name| name == host)
    }

    fn admit(&self, headers: &HeaderMap, own: IpAddr) -> Result<(), Problem> {
        let forbidden = |message| Err(Problem::new(StatusCode::FORBIDDEN, message));
        let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let authority = text(header::HOST).unwrap_or_default();
        if !host_of(authority).is_some_and(|host| self.is_own(&host, own)) {
            return forbidden(
                "the Host header names another machine; if it is this one, start the desk with --allow-host",
            );
        }
        let is_same = |origin: &str| {
            let rest = origin.strip_prefix("http://").or(origin.strip_prefix("https://"));
            rest.is_some_and(|rest| rest.eq_ignore_ascii_case(authority))
        };
        if !text(header::ORIGIN).is_none_or(is_same) {
            return forbidden("the Origin header names another site");
        }
        Ok(())
    }

    /// An account's token counts even where none is needed, and so does its revocation.
    async fn identify(&self, desk: &Arc<Desk>, shown: Option<String>) -> Result<Caller, Problem> {
        let is_own =
            |(shown, own): (&String, &String)| shown.as_bytes().ct_eq(own.as_bytes()).into();
        let refusal = match shown {
            _ if shown.as_ref().zip(self.token.as_ref()).is_some_and(is_own) => {
                return Ok(Caller::OPERATOR);
            }
            Some(token) if token.starts_with(TOKEN_PREFIX) => {
                let holder = move |desk: &Desk| Ok(desk.store.accounts(|it| it.holder(&token))?);
                match desk.on_disk(holder).await? {
                    Some(account) => return Ok(account.into()),
                    None => "this token is unknown, has expired or was revoked",
                }
            }
            _ if !self.needs_login => return Ok(Caller::OPERATOR),
            _ => "sign in, or send a token as `Authorization: Bearer TOKEN`",
        };
        Err(Problem::new(StatusCode::UNAUTHORIZED, refusal))
    }
}

pub(super) fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
}

/// Without the port, which a tunnel or a container may change.
fn host_of(authority: &str) -> Option<String> {
    let parsed = authority.parse::<Authority>().ok().filter(|_| !authority.contains('@'))?;
    Some(parsed.host().to_ascii_lowercase())
}

pub(super) async fn watch(
    State((guard, desk)): State<(Arc<Guard>, Arc<Desk>)>,
    Extension(OwnAddress(own)): Extension<OwnAddress>,
    mut request: Request,
    next: Next,
) -> Response {
    // The page and /health hold nobody's text.
    let path = request.uri().path();
    let is_private = path.starts_with("/api/") && path != "/api/login";
    let token = bearer(request.headers()).map(String::from);
    let caller = match guard.admit(request.headers(), own) {
        Ok(()) if is_private => guard.identify(&desk, token).await.map(Some),
        other => other.map(|()| None),
    };
    let mut response = match caller {
        Ok(caller) => {
            caller.map(|caller| request.extensions_mut().insert(caller));
            next.run(request).await
        }
        Err(problem) => {
            drop(Incoming::of(request));
            problem.into_response()
        }
    };
    for (name, value) in BROWSER_RULES {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
