//! Three steps that work at the same time, each on another batch.

use std::sync::mpsc::sync_channel;

use crate::error::Result;

/// While `middle` works on one item, on this thread, `items` makes the next and `last` finishes the
/// one before. Gives what `last` made, in order. An error stops all three.
pub(crate) fn relay<A: Send, B: Send, C: Send>(
    mut items: impl Iterator<Item = A> + Send,
    mut middle: impl FnMut(A) -> Result<B>,
    last: impl FnMut(B) -> Result<C> + Send,
) -> Result<Vec<C>> {
    std::thread::scope(|scope| {
        // With no room in between, memory holds one item for each step.
        let ((to_middle, made), (to_last, worked)) = (sync_channel(0), sync_channel(0));
        scope.spawn(move || items.try_for_each(|item| to_middle.send(item)).is_ok());
        let finishing = scope.spawn(|| worked.into_iter().map(last).collect());
        for item in made {
            if to_last.send(middle(item)?).is_err() {
                break;
            }
        }
        drop(to_last);
        finishing.join().unwrap_or_else(|it| std::panic::resume_unwind(it))
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;
    use crate::error::Error;

    #[test]
    fn the_steps_work_on_three_items_at_once() {
        // It would never open if a step waited for another.
        let together = Barrier::new(3);
        let meet_at = |own: usize, item: usize| {
            if item == own {
                together.wait();
            }
            item
        };
        let items = (0..5).map(|item| meet_at(2, item));
        let done = relay(items, |item| Ok(meet_at(1, item)), |item| Ok(meet_at(0, item)));
        assert_eq!(done.unwrap(), [0, 1, 2, 3, 4]);
    }

    #[test]
    fn an_error_stops_every_step() {
        let fail = |item| if item == 2 { Err(Error::Engine("full".into())) } else { Ok(item) };
        for outcome in [relay(0.., fail, Ok), relay(0.., Ok, fail)] {
            assert_eq!(outcome.unwrap_err().to_string(), "full");
        }
    }
}
