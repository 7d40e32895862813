//! Accounts, their roles, and the tokens that stand for them. Only hashes of secrets are stored.

use anyhow::{Context, Result, ensure};
use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use clap::ValueEnum;
use rusqlite::{Connection, OptionalExtension, params};
use serde::Serialize;
use utoipa::ToSchema;

use super::folded::folded;

pub(super) const TOKEN_PREFIX: &str = "nj_";
pub(super) const MOST_NAME_CHARACTERS: usize = 100;
const PASSWORD_CHARACTERS: std::ops::RangeInclusive<usize> = 10..=1000;
const SESSION: &str = "+30 days";

/// Each may do all that those before it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Serialize, ToSchema, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Role {
    /// Reads, searches, checks an article and downloads
    Viewer,
    /// Also marks, assigns, and adds articles and files
    Reviewer,
    /// Also removes queues, and manages feeds and fact-checks
    Editor,
}

pub(crate) struct Account {
    pub name: String,
    pub role: Role,
}

/// One for programs. Browsers' sessions are not listed.
pub(crate) struct Token {
    pub id: i64,
    pub account: String,
    pub purpose: String,
    pub made_at: String,
}

pub(crate) struct Accounts<'a>(pub &'a Connection);

impl Role {
    pub(crate) fn name(self) -> &'static str {
        ["viewer", "reviewer", "editor"][self as usize]
    }
}

fn account(row: &rusqlite::Row) -> rusqlite::Result<Account> {
    let role = Role::from_str(&row.get::<_, String>("role")?, true).unwrap_or(Role::Viewer);
    Ok(Account { name: row.get("name")?, role })
}

fn hashed(password: &str) -> Result<String> {
    let (least, most) = PASSWORD_CHARACTERS.into_inner();
    ensure!(
        PASSWORD_CHARACTERS.contains(&password.chars().count()),
        "a password has from {least} to {most} characters"
    );
    let hash = Argon2::default().hash_password(password.as_bytes());
    Ok(hash.map_err(|error| anyhow::anyhow!("cannot hash the password: {error}"))?.to_string())
}

/// It takes as long without a hash, so that the time does not tell which names have an account.
pub(super) fn verifies(password: &str, hash: Option<&str>) -> bool {
    match hash.and_then(|hash| PasswordHash::new(hash).ok()) {
        Some(hash) => Argon2::default().verify_password(password.as_bytes(), &hash).is_ok(),
        None => {
            let _ = Argon2::default().hash_password(password.as_bytes());
            false
        }
    }
}

fn token_hash(token: &str) -> [u8; 32] {
    blake3::hash(token.as_bytes()).into()
}

impl Accounts<'_> {
    pub(crate) fn all(&self) -> Result<Vec<Account>> {
        let mut statement = self.0.prepare("SELECT name, role FROM accounts ORDER BY name_key")?;
        Ok(statement.query_map([], account)?.collect::<Result<_, _>>()?)
    }

    /// `password` is asked for once the name is known to be free.
    pub(crate) fn add(
        &self,
        name: &str,
        role: Role,
        password: impl FnOnce() -> Result<String>,
    ) -> Result<()> {
        let name = name.trim();
        ensure!(
            (1..=MOST_NAME_CHARACTERS).contains(&name.chars().count())
                && !name.contains(char::is_control),
            "a name is one line of at most {MOST_NAME_CHARACTERS} characters"
        );
        ensure!(
            self.id(name).is_err(),
            "{name:?} has an account; `newsjury accounts set` changes it"
        );
        let sql = "INSERT INTO accounts (name, name_key, role, password) VALUES (?1, ?2, ?3, ?4)";
        self.0.execute(sql, params![name, folded(name), role.name(), hashed(&password()?)?])?;
        Ok(())
    }

    pub(crate) fn set_role(&self, name: &str, role: Role) -> Result<()> {
        let sql = "UPDATE accounts SET role = ?2 WHERE id = ?1";
        self.0.execute(sql, params![self.id(name)?, role.name()])?;
        Ok(())
    }

    /// It signs the account out of every browser.
    pub(crate) fn set_password(
        &self,
        name: &str,
        password: impl FnOnce() -> Result<String>,
    ) -> Result<()> {
        let (id, hash) = (self.id(name)?, hashed(&password()?)?);
        let whole = self.0.unchecked_transaction()?;
        whole.execute("UPDATE accounts SET password = ?2 WHERE id = ?1", params![id, hash])?;
        whole.execute("DELETE FROM tokens WHERE account = ?1 AND expires_at NOT NULL", [id])?;
        Ok(whole.commit()?)
    }

    /// Its tokens go with it, and its marks stay.
    pub(crate) fn remove(&self, name: &str) -> Result<()> {
        self.0.execute("DELETE FROM accounts WHERE id = ?1", [self.id(name)?])?;
        Ok(())
    }

    /// Without a `purpose` it is a browser's session, which expires.
    pub(crate) fn issue_token(&self, name: &str, purpose: Option<&str>) -> Result<String> {
        let [high, low] = rand::random::<[u128; 2]>();
        let token = format!("{TOKEN_PREFIX}{high:032x}{low:032x}");
        self.0.execute("DELETE FROM tokens WHERE expires_at <= datetime()", [])?;
        self.0.execute(
            "INSERT INTO tokens (account, hash, purpose, expires_at)
            VALUES (?1, ?2, coalesce(?3, 'session'), iif(?3 IS NULL, datetime('now', ?4), NULL))",
            params![self.id(name)?, token_hash(&token), purpose, SESSION],
        )?;
        Ok(token)
    }

    pub(crate) fn tokens(&self) -> Result<Vec<Token>> {
        let mut statement = self.0.prepare(
            "SELECT t.id, name, purpose, made_at FROM tokens t JOIN accounts a ON a.id = account
            WHERE expires_at IS NULL ORDER BY t.id",
        )?;
        let token = |row: &rusqlite::Row| {
            let (id, account, purpose, made_at) = row.try_into()?;
            Ok(Token { id, account, purpose, made_at })
        };
        Ok(statement.query_map([], token)?.collect::<Result<_, _>>()?)
    }

    pub(crate) fn revoke(&self, token: i64) -> Result<()> {
        let removed =
            self.0.execute("DELETE FROM tokens WHERE id = ?1 AND expires_at IS NULL", [token])?;
        ensure!(removed > 0, "there is no token {token}; `newsjury accounts list` shows them");
        Ok(())
    }

    pub(super) fn end_session(&self, token: &str) -> Result<()> {
        let sql = "DELETE FROM tokens WHERE hash = ?1 AND expires_at NOT NULL";
        self.0.execute(sql, [token_hash(token)])?;
        Ok(())
    }

    pub(super) fn holder(&self, token: &str) -> Result<Option<Account>> {
        let sql = "SELECT name, role FROM tokens JOIN accounts a ON a.id = account
            WHERE hash = ?1 AND coalesce(expires_at > datetime(), true)";
        Ok(self.0.prepare_cached(sql)?.query_row([token_hash(token)], account).optional()?)
    }

    /// As its account spells the name, if it has one.
    pub(super) fn spelling(&self, name: String) -> Result<String> {
        let sql = "SELECT name FROM accounts WHERE name_key = ?1";
        Ok(self.0.query_row(sql, [folded(&name)], |row| row.get(0)).optional()?.unwrap_or(name))
    }

    pub(super) fn password_hash(&self, name: &str) -> Result<Option<String>> {
        let sql = "SELECT password FROM accounts WHERE name_key = ?1";
        Ok(self.0.query_row(sql, [folded(name.trim())], |row| row.get(0)).optional()?)
    }

    fn id(&self, name: &str) -> Result<i64> {
        let sql = "SELECT id FROM accounts WHERE name_key = ?1";
        let id = self.0.query_row(sql, [folded(name.trim())], |row| row.get(0)).optional()?;
        id.with_context(|| format!("{name:?} has no account; `newsjury accounts list` shows them"))
    }
}
