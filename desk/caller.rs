//! Who sent a request, and what they may do.

use axum::http::StatusCode;

use super::accounts::{Account, MOST_NAME_CHARACTERS, Role};
use super::problem::Problem;
use super::store::Signature;

#[derive(Clone)]
pub(super) struct Caller {
    /// `None` on a desk that needs no login, and with the desk's own token.
    pub account: Option<String>,
    pub role: Role,
}

impl From<Account> for Caller {
    fn from(Account { name, role }: Account) -> Self {
        Self { account: Some(name), role }
    }
}

impl Caller {
    pub(super) const OPERATOR: Self = Self { account: None, role: Role::Editor };

    pub(super) fn require(&self, role: Role) -> Result<(), Problem> {
        let message =
            format!("this takes the role {}, and yours is {}", role.name(), self.role.name());
        (self.role >= role)
            .then_some(())
            .ok_or_else(|| Problem::new(StatusCode::FORBIDDEN, message))
    }

    /// An account signs with its own name, whatever was typed.
    pub(super) fn sign(&self, typed: Option<&str>) -> Result<Signature, Problem> {
        let name = self.account.as_deref().or(typed).unwrap_or_default().trim();
        Ok(Signature { name: checked_name("reviewer", name)?, is_signed: self.account.is_some() })
    }
}

pub(super) fn checked_name(whose: &str, name: &str) -> Result<String, Problem> {
    match (1..=MOST_NAME_CHARACTERS).contains(&name.trim().chars().count()) {
        true => Ok(name.trim().to_owned()),
        false => Err(Problem::bad_request(format!(
            "give the {whose}'s name, in at most {MOST_NAME_CHARACTERS} characters"
        ))),
    }
}
