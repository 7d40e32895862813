//! Texts as tokens, gathered into the packs that a session reads at once.
//!
//! Any thread may tokenise ahead. A pack holds the next texts in their order, as many as fit, so it
//! does not depend on which thread was quicker.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::Token;
use super::capacity::Capacity;
use super::prepared::Prepared;
use crate::error::Unscored;
use crate::excerpt::Excerpt;
use crate::prompt::Text;
use crate::reading::Reading;
use crate::task::Order;

pub(super) type Pack<'a> = Vec<(&'a Order<'a, Text, Reading>, &'a Excerpt<Token>)>;

pub(super) struct Packer<'a> {
    prepared: &'a Prepared,
    orders: &'a [&'a Order<'a, Text, Reading>],
    excerpts: Vec<OnceLock<Result<Excerpt<Token>, Unscored>>>,
    /// The next order to tokenise ahead.
    ahead: AtomicUsize,
}

impl<'a> Packer<'a> {
    pub fn new(prepared: &'a Prepared, orders: &'a [&'a Order<'a, Text, Reading>]) -> Self {
        let excerpts = orders.iter().map(|_| OnceLock::new()).collect();
        Self { prepared, orders, excerpts, ahead: AtomicUsize::new(0) }
    }

    /// `None` after the last order.
    fn excerpt(&self, index: usize) -> Option<&Result<Excerpt<Token>, Unscored>> {
        let tokenize = || self.prepared.excerpt(self.orders[index].job).with_body();
        Some(self.excerpts.get(index)?.get_or_init(tokenize))
    }

    /// Returns when every text is taken, or on [`stop`](Self::stop).
    pub fn tokenize_ahead(&self) {
        while self.excerpt(self.ahead.fetch_add(1, Relaxed)).is_some() {}
    }

    pub fn stop(&self) {
        self.ahead.store(self.orders.len(), Relaxed);
    }

    /// It fails the orders that leave nothing to read. Its upper bound is the number of texts.
    pub fn packs(&self, capacity: Capacity) -> impl Iterator<Item = Pack<'_>> + Send {
        let mut next = 0;
        let fill = move || {
            let (mut pack, mut tokens) = (Pack::new(), 0);
            while pack.len() < capacity.trunks() {
                match self.excerpt(next) {
                    None => break,
                    Some(Err(reason)) => self.orders[next].fail(reason.clone()),
                    Some(Ok(excerpt)) => {
                        tokens += self.prepared.computed_tokens(excerpt);
                        if tokens > capacity.pack && !pack.is_empty() {
                            break;
                        }
                        pack.push((self.orders[next], excerpt));
                    }
                }
                next += 1;
            }
            (!pack.is_empty()).then_some(pack)
        };
        std::iter::from_fn(fill).take(self.orders.len())
    }
}
