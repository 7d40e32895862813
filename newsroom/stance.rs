//! What a text does with a claim that it holds.

use serde::Serialize;
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Stance {
    /// It puts the claim forward as true.
    Asserts,
    /// It says that the claim is false.
    Denies,
    /// It says that others make the claim, or takes no side.
    Reports,
}

impl Stance {
    /// As JSON spells it.
    pub fn name(self) -> &'static str {
        ["asserts", "denies", "reports"][self as usize]
    }
}
