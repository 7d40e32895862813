//! The entailment model, and what rests on it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use newsjury::{Entailment, Resources};
use newsjury_agents::models::Scripted;

use crate::support::Desk;

fn resources(desk: &Desk) -> Resources {
    let mut resources = Resources::default();
    resources.cache = desk.path("cache");
    resources
}

#[test]
fn the_model_tells_the_three_relations_apart() {
    let desk = Desk::new();
    let premise = "The council voted on Monday to close the old bridge.";
    let hypotheses = ["The council voted.", "The council never voted.", "Drivers are angry.", " "];
    let entailment = Entailment::new(&resources(&desk)).unwrap();
    let found = entailment.relations(&hypotheses.map(|it| (premise, it))).unwrap();
    assert!(found[0].unwrap().entailment > 0.9, "{found:?}");
    assert!(found[1].unwrap().contradiction > 0.9, "{found:?}");
    assert!(found[2].unwrap().neutral > 0.5, "{found:?}");
    assert_eq!(found[3], None);
}

#[test]
fn a_pair_is_read_once_however_it_is_spaced() {
    let (desk, reads) = (Desk::new(), Arc::new(AtomicUsize::new(0)));
    let counter = Arc::clone(&reads);
    let model = Scripted::new("counted").cached().with_pairs(move |_, _| {
        counter.fetch_add(1, Relaxed);
        vec![900.0, 900.0, -900.0]
    });
    for premise in ["It rained.", " It\r\nrained."] {
        let entailment = Entailment::with_model(&model, &resources(&desk)).unwrap();
        let found = entailment.relations(&[(premise, "It is wet.")]).unwrap()[0].unwrap();
        assert_eq!([found.contradiction, found.entailment, found.neutral], [0.5, 0.5, 0.0]);
    }
    assert_eq!(reads.load(Relaxed), 1);
}
