//! Downloads from a hub on loopback that spoils them.

use std::process::Stdio;
use std::{fs, thread};

use super::hub::{COMMIT, Fault, Hub, LAST_SHARD, checksum};
use super::rig::{CONVERTED, finish, with_room};
use crate::models::edit;

const REPOSITORY: &str = "hf/hub/models--any--model";

#[test]
fn the_cache_is_laid_out_as_the_hubs_other_clients_expect() {
    let hub = Hub::new();
    hub.assert_pulls_the_model(None);
    let folder = hub.desk.path(REPOSITORY);
    assert_eq!(fs::read_to_string(folder.join("refs/main")).unwrap(), COMMIT);
    let blobs = hub.desk.files(&format!("{REPOSITORY}/blobs"));
    let links = hub.desk.files(&format!("{REPOSITORY}/snapshots/{COMMIT}"));
    assert_eq!((blobs.len(), links.len()), (6, 6));
    for (name, bytes) in links {
        assert!(bytes == hub.desk.files("tiny-qwen2")[&name], "{name}");
        let blob = fs::read_link(folder.join("snapshots").join(COMMIT).join(&name)).unwrap();
        assert_eq!(blob.to_str().unwrap(), format!("../../blobs/{}", checksum(&name, &bytes)));
    }

    // As when a new commit leaves these files unchanged.
    fs::remove_dir_all(folder.join("snapshots")).unwrap();
    fs::remove_dir_all(hub.desk.path(CONVERTED)).unwrap();
    hub.assert_pulls_the_model(None);
    assert_eq!(hub.downloads(), []);
}

#[test]
fn a_broken_download_goes_on_from_where_it_broke() {
    let hub = Hub::new();
    let size = hub.size(LAST_SHARD);
    let sixths: Vec<_> = (0..size).step_by(size.div_ceil(6)).collect();
    for (fault, starts) in [
        (Fault::Cut, &sixths[..]),
        (Fault::QuietlyCut, &sixths),
        (Fault::CutOnceAndRangeIgnored, &sixths[..2]),
        (Fault::BusyOnce, &[0, 0]),
    ] {
        let hub = Hub::new();
        hub.assert_pulls_the_model(Some(fault));
        assert_eq!(hub.starts(LAST_SHARD), starts, "{fault:?}");
    }
}

#[test]
fn a_download_that_keeps_failing_says_why_and_the_next_run_goes_on_from_that_file() {
    let fail = |fault, reason| {
        let hub = Hub::new();
        let mut pull = hub.pull(Some(fault));
        if fault == Fault::Stall {
            pull.env("HF_HUB_DOWNLOAD_TIMEOUT", "1");
        }
        finish(&mut pull).exits(2).says(reason).says("try again");
        assert_eq!(hub.desk.converted("gguf").len(), 0);
        hub.assert_pulls_the_model(None);
        assert!(fault == Fault::Stall || hub.downloads() == [(LAST_SHARD.into(), 0)], "{fault:?}");
    };
    thread::scope(|scope| {
        scope.spawn(|| fail(Fault::FlippedBit, "damaged twice"));
        scope.spawn(|| fail(Fault::ErrorPage, "403"));
        scope.spawn(|| fail(Fault::Stall, "timed out"));
    });
}

#[test]
fn a_killed_download_goes_on_from_its_part_unless_that_is_damaged() {
    for is_damaged in [false, true] {
        let hub = Hub::new();
        let tag = checksum(LAST_SHARD, &hub.desk.files("tiny-qwen2")[LAST_SHARD]);
        let part = hub.desk.path(&format!("{REPOSITORY}/blobs/{tag}.newsjury.incomplete"));
        let half = hub.size(LAST_SHARD) / 2;
        let mut run = hub.pull(Some(Fault::Stall)).stderr(Stdio::null()).spawn().unwrap();
        while fs::metadata(&part).map_or(0, |about| about.len()) < half as u64 {
            assert_eq!(run.try_wait().unwrap(), None);
            thread::sleep(std::time::Duration::from_millis(5));
        }
        run.kill().unwrap();
        run.wait().unwrap();
        edit(&part, |bytes| bytes[half / 2] ^= u8::from(is_damaged));
        hub.assert_pulls_the_model(None);
        assert_eq!(hub.starts(LAST_SHARD), if is_damaged { vec![half, 0] } else { vec![half] });
        assert!(!part.exists());
    }
}

#[test]
fn a_download_that_does_not_fit_is_finished_later() {
    let hub = Hub::new();
    finish(with_room(&mut hub.pull(None), 100_000)).exits(2).says("Make room");
    hub.assert_pulls_the_model(None);
    assert_eq!(Vec::from_iter(hub.downloads().iter().map(|(_, start)| *start)), [100_000, 0]);
}

#[test]
fn weights_that_were_damaged_in_the_cache_are_fetched_again() {
    let hub = Hub::new();
    hub.assert_pulls_the_model(None);
    fs::remove_dir_all(hub.desk.path(CONVERTED)).unwrap();
    let shard = hub.desk.path(&format!("{REPOSITORY}/snapshots/{COMMIT}/{LAST_SHARD}"));
    edit(&shard, |bytes| bytes[100_000] ^= 1);
    hub.assert_pulls_the_model(None);
    assert_eq!(hub.downloads(), [(LAST_SHARD.into(), 0)]);
}

#[test]
fn the_token_goes_to_the_hub_and_not_to_its_storage() {
    for (variable, value, sent) in [
        ("HF_TOKEN", "given", Some("Bearer given")),
        ("HF_TOKEN", "", Some("Bearer saved")),
        ("HF_TOKEN_PATH", "elsewhere", Some("Bearer moved")),
        ("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1", None),
    ] {
        let hub = Hub::new();
        fs::create_dir_all(hub.desk.path("hf")).unwrap();
        fs::write(hub.desk.path("hf/token"), "saved\n").unwrap();
        fs::write(hub.desk.path("elsewhere"), "moved").unwrap();
        finish(hub.pull(None).env(variable, value)).exits(0);
        assert!(hub.requests().iter().any(|request| request.is_to_storage));
        for request in hub.requests() {
            assert_eq!(request.authorization.as_deref(), sent.filter(|_| !request.is_to_storage));
        }
    }
}

#[test]
fn a_proxy_carries_every_request() {
    let hub = Hub::new();
    finish(hub.pull(None).env("HTTP_PROXY", &hub.storage).env("NO_PROXY", "")).exits(0);
    assert_ne!(hub.downloads(), []);
    assert!(hub.requests().iter().all(|request| request.is_to_storage));
}

#[test]
fn offline_nothing_is_asked_and_the_cache_is_used() {
    let hub = Hub::new();
    finish(hub.pull(None).env("HF_HUB_OFFLINE", "1")).exits(2).says("HF_HUB_OFFLINE");
    assert!(hub.requests().is_empty());
    hub.assert_pulls_the_model(None);
    fs::remove_dir_all(hub.desk.path(CONVERTED)).unwrap();
    finish(hub.pull(None).env("HF_HUB_OFFLINE", "1")).exits(0);
}
