//! Where a server is, and the secrets that go to it and nowhere else.

use std::net::IpAddr;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use reqwest::Url;
use reqwest::header::HeaderValue;

pub(super) const KEY_VARIABLE: &str = "NEWSJURY_API_KEY";
/// This much of a secret in a row gives it away. Servers echo keys cut short, or masked in part.
const TELLING_CHARACTERS: usize = 8;
/// Anything shorter is a placeholder, and hiding it would only garble messages.
const SHORTEST_SECRET: usize = 4;
/// A part of the path that is this long may be a token.
const SHORTEST_PATH_TOKEN: usize = 20;

/// It has no `Debug`, on purpose.
pub(super) struct Address {
    /// Without user and password, and without the slash at the end of its path.
    base: Url,
    pub authorization: Option<HeaderValue>,
    secrets: Vec<String>,
}

impl Address {
    /// No message quotes `url`, since any part of it may be a key.
    pub fn new(url: &str, key: Option<&str>) -> Result<Self, String> {
        let mut base = (Url::parse(url.trim()).ok())
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or("the endpoint must be a URL such as http://localhost:8080/v1")?;
        let decoded = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let login = [base.username(), base.password().unwrap_or("")].map(decoded);
        let (scheme, token) = match (key.map(str::trim).unwrap_or(""), login.concat().is_empty()) {
            (key, true) => ("Bearer", key.to_owned()),
            ("", false) => ("Basic", BASE64_STANDARD.encode(login.join(":"))),
            _ => return Err(format!("give a password in the URL or {KEY_VARIABLE}, not both")),
        };
        if !token.chars().all(|c| c.is_ascii_graphic()) {
            return Err(format!("{KEY_VARIABLE} holds a space or a character that no key has"));
        }
        let authorization = HeaderValue::try_from(format!("{scheme} {token}")).ok();
        let mut authorization = authorization.filter(|_| !token.is_empty());
        authorization.iter_mut().for_each(|value| value.set_sensitive(true));

        let parameters = base.query().unwrap_or("").split('&');
        let values = (parameters.filter(|pair| !pair.starts_with("api-version=")))
            .map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value));
        let path_tokens = base.path().split('/').filter(|part| part.len() >= SHORTEST_PATH_TOKEN);
        let in_url = values.chain(path_tokens).flat_map(|part| [part.to_owned(), decoded(part)]);
        // A user name is the secret only where it stands alone.
        let password = login.into_iter().rfind(|part| !part.is_empty());
        let mut secrets: Vec<String> = in_url.chain(password).chain([token]).collect();
        secrets.retain(|secret| secret.len() >= SHORTEST_SECRET);

        let path = base.path().trim_end_matches('/');
        let path = path.strip_suffix("/chat/completions").unwrap_or(path).to_owned();
        base.set_path(if base.path() == "/" { "/v1" } else { &path });
        base.set_fragment(None);
        // Neither fails for a URL with a host.
        let _ = (base.set_username(""), base.set_password(None));
        Ok(Self { base, authorization, secrets })
    }

    /// Scheme, host and port: all that a message may say of the URL.
    pub fn origin(&self) -> String {
        self.base.origin().ascii_serialization()
    }

    /// What tells this server from another, for hashing. A new key in the query is no new server.
    pub fn place(&self) -> String {
        format!("{}{}", self.origin(), self.base.path())
    }

    /// A route of the API, or with a slash in front, one beside `/v1`.
    pub fn route(&self, route: &str) -> Url {
        let path = self.base.path().trim_end_matches('/');
        let mut url = self.base.clone();
        url.set_path(&match route.strip_prefix('/') {
            Some(route) => format!("{}/{route}", path.trim_end_matches("/v1")),
            None => format!("{path}/{route}"),
        });
        url
    }

    pub fn is_loopback(&self) -> bool {
        let host = self.base.host_str().unwrap_or("").trim_matches(['[', ']']);
        host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    }

    pub fn is_encrypted(&self) -> bool {
        self.base.scheme() == "https"
    }

    pub fn exposes_secret(&self) -> bool {
        let has_secret = self.authorization.is_some() || !self.secrets.is_empty();
        has_secret && !self.is_encrypted() && !self.is_loopback()
    }

    /// Whether a model's answer holds a whole secret. Short ones are words such as `none`.
    pub fn is_echoed_in(&self, json: &str) -> bool {
        let long = self.secrets.iter().filter(|secret| secret.len() >= TELLING_CHARACTERS);
        long.map(|secret| serde_json::Value::from(secret.as_str()).to_string())
            .any(|quoted| json.contains(&quoted[1..quoted.len() - 1]))
    }

    /// A server's words, fit to print: without secrets or control characters.
    pub fn scrub(&self, said: &str) -> String {
        let said: Vec<char> = said.chars().collect();
        let mut is_secret = vec![false; said.len()];
        for secret in &self.secrets {
            let secret: Vec<char> = secret.chars().collect();
            let width = secret.len().min(TELLING_CHARACTERS);
            for (start, window) in said.windows(width).enumerate() {
                if secret.windows(width).any(|part| part == window) {
                    is_secret[start..start + width].fill(true);
                }
            }
        }
        let mut clean = String::new();
        for (at, &character) in said.iter().enumerate() {
            match is_secret[at] {
                true if at > 0 && is_secret[at - 1] => {}
                true => clean.push_str("[hidden]"),
                false => clean.push(if character.is_control() { ' ' } else { character }),
            }
        }
        clean
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(url: &str, key: Option<&str>) -> Address {
        Address::new(url, key).unwrap()
    }

    #[test]
    fn the_usual_spellings_of_a_url_mean_the_same() {
        for path in ["", "/", "/v1", "/v1/", "/v1/chat/completions", "/v1#top"] {
            let address = address(&format!(" http://localhost:8080{path}"), None);
            assert_eq!(address.route("models").as_str(), "http://localhost:8080/v1/models");
            assert_eq!(address.route("/tokenize").as_str(), "http://localhost:8080/tokenize");
        }
        let hosted = address("https://ann:pw@host.invalid/a/b?api-version=1", None);
        assert_eq!(
            hosted.route("models").as_str(),
            "https://host.invalid/a/b/models?api-version=1"
        );
    }

    #[test]
    fn a_refusal_quotes_neither_url_nor_key() {
        for (url, key) in [
            ("localhost:8080/?key=hush", None),
            ("http://ann:hush@localhost", Some("hush")),
            ("http://localhost", Some("hush\nhush")),
        ] {
            assert!(Address::new(url, key).is_err_and(|message| !message.contains("hush")));
        }
    }

    #[test]
    fn secrets_are_hidden_whole_cut_short_and_decoded() {
        let address = address("http://localhost/v1?key=a%2Fb-query", Some("sk-0123456789abcdef"));
        assert_eq!(
            address.scrub("sk-0123456789abcdef,\nsk-012345… a/b-query a%2Fb-query"),
            "[hidden], [hidden]… [hidden] [hidden]"
        );
    }

    #[test]
    fn only_clear_text_that_leaves_the_machine_exposes_a_secret() {
        let exposes = |url| address(url, Some("key")).exposes_secret();
        assert!(exposes("http://host.invalid") && exposes("http://localhost.host.invalid"));
        assert!(
            !["https://host.invalid", "http://127.0.0.1", "http://[::1]"].into_iter().any(exposes)
        );
        assert!(!address("http://host.invalid", None).exposes_secret());
        assert!(address("http://host.invalid?key=hush", None).exposes_secret());
    }
}
