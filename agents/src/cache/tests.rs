use half::f16;
use newsjury_models::{Reading, SentenceStates};

use super::*;

fn reading() -> Reading {
    Reading {
        headline_tokens: 3,
        body_tokens: 9,
        is_cut: true,
        values: vec![f16::ONE, f16::PI],
        sentences: Vec::new(),
    }
}

fn stored(cache: &Cache, key: Key) -> Option<Reading> {
    cache.get(&key).unwrap()
}

#[test]
fn a_second_run_finds_what_the_first_stored() {
    let folder = tempfile::tempdir().unwrap();
    let (first, second) =
        (Cache::open(folder.path()).unwrap(), Cache::open(folder.path()).unwrap());
    first.put(&[[1; 32]], &[reading()]).unwrap();
    assert_eq!(stored(&second, [1; 32]), Some(reading()));
    assert_eq!(stored(&second, [2; 32]), None);
}

#[test]
fn a_changed_byte_makes_a_reading_absent() {
    let mut bytes = seal(reading().encode());
    bytes[13] ^= 1;
    assert_eq!(unseal(&bytes), None);
}

#[test]
fn a_servers_answer_that_is_stored_as_json_is_a_reading() {
    let expected = Reading { values: vec![f16::ONE], is_cut: true, ..Reading::default() };
    assert_eq!(Reading::decode(b"[[1.0],true]"), Some(expected));
}

#[test]
fn a_damaged_index_never_gives_another_texts_reading() {
    let folder = tempfile::tempdir().unwrap();
    let keys = [[7; 32], [8; 32], [9; 32]];
    Cache::open(folder.path()).unwrap().put(&keys, &[reading(), reading(), reading()]).unwrap();
    let file = folder.path().join("readings.sqlite");
    let mut bytes = std::fs::read(&file).unwrap();
    // The index comes last, and has the row's number after each key.
    let number = bytes.windows(32).rposition(|key| key == keys[2]).unwrap() + 32;
    assert_eq!(std::mem::replace(&mut bytes[number], 2), 3);
    std::fs::write(file, bytes).unwrap();
    assert_eq!(stored(&Cache::open(folder.path()).unwrap(), keys[2]), None);
}

#[test]
fn a_newer_format_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::open(folder.path()).unwrap();
    cache.with(|connection| connection.pragma_update(None, "user_version", 3)).unwrap();
    assert!(Cache::open(folder.path()).is_err_and(|error| error.to_string().contains("format 3")));
}

#[test]
fn the_oldest_states_make_room_and_all_else_stays() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache { state_bytes: 10_000, ..Cache::open(folder.path()).unwrap() };
    let sentences = vec![SentenceStates { tokens: 3, sum: vec![1.5; 1000] }; 2];
    let large = Reading { sentences, ..reading() };
    cache.put(&[[0; 32]], &[reading()]).unwrap();
    (1..6).for_each(|key| cache.put(&[[key; 32]], std::slice::from_ref(&large)).unwrap());
    let kept = Vec::from_iter((0..6).filter(|&key| stored(&cache, [key; 32]).is_some()));
    assert_eq!((kept, stored(&cache, [5; 32])), (vec![0, 3, 4, 5], Some(large)));
}
