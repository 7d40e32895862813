//! When the next request may go: the user's limit, the server's wishes, and backoff.

use std::num::NonZero;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

const FIRST_BACKOFF: Duration = Duration::from_millis(250);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);

/// Spaces the requests of all connections evenly.
pub(super) struct Pacer {
    gap: Duration,
    next: Mutex<Instant>,
}

impl Pacer {
    pub fn new(requests_per_minute: Option<NonZero<u32>>) -> Self {
        let gap = requests_per_minute.map(|limit| Duration::from_secs(60) / limit.get());
        Self { gap: gap.unwrap_or_default(), next: Mutex::new(Instant::now()) }
    }

    fn next(&self) -> MutexGuard<'_, Instant> {
        self.next.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes the turn, or tells when to try again.
    fn take_turn(&self, now: Instant) -> Result<(), Instant> {
        let mut next = self.next();
        if *next > now {
            return Err(*next);
        }
        *next = now + self.gap;
        Ok(())
    }

    pub async fn wait_for_turn(&self) {
        while let Err(later) = self.take_turn(Instant::now()) {
            tokio::time::sleep_until(later.into()).await;
        }
    }

    /// A server that asks one connection to wait means them all.
    pub fn hold(&self, wait: Duration) {
        let mut next = self.next();
        *next = (Instant::now() + wait).max(*next);
    }
}

/// min(0.25 s · 2ⁿ, 30 s) · u after n earlier failures, with u uniform in [0.5, 1].
pub(super) fn backoff(earlier_failures: u32) -> Duration {
    let full = FIRST_BACKOFF.saturating_mul(2_u32.saturating_pow(earlier_failures));
    full.min(LONGEST_BACKOFF).mul_f64(0.5 + fastrand::f64() / 2.0)
}

/// The wait that a `Retry-After` header asks for, in seconds or as a date.
pub(super) fn retry_after(header: &str, now: SystemTime) -> Option<Duration> {
    match header.trim().parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => httpdate::parse_http_date(header).ok()?.duration_since(now).ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turns_keep_the_limit_and_a_hold() {
        let pacer = Pacer::new(NonZero::new(30));
        let now = Instant::now();
        let after = |seconds| now + Duration::from_secs(seconds);
        assert_eq!(pacer.take_turn(now), Ok(()));
        assert_eq!(pacer.take_turn(after(1)), Err(after(2)));
        assert_eq!(pacer.take_turn(after(2)), Ok(()));
        pacer.hold(Duration::from_secs(100));
        assert!(pacer.take_turn(after(99)).is_err());
    }

    #[test]
    fn backoff_doubles_up_to_a_ceiling_and_jitters() {
        for (failures, most) in [(0, 0.25), (3, 2.0), (500, 30.0)] {
            let waits = [(); 20].map(|()| backoff(failures).as_secs_f64());
            assert!(waits.iter().all(|wait| (most / 2.0..=most).contains(wait)));
            assert!(waits.iter().any(|&wait| wait != waits[0]));
        }
    }

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = SystemTime::UNIX_EPOCH + Duration::from_secs(20);
        let seconds = |header| retry_after(header, now).map(|wait| wait.as_secs());
        assert_eq!(seconds("7"), Some(7));
        assert_eq!(seconds("Thu, 01 Jan 1970 00:01:00 GMT"), Some(40));
        assert_eq!(["-1", "NaN", "soon", "Thu, 01 Jan 1970 00:00:10 GMT"].map(seconds), [None; 4]);
    }
}
