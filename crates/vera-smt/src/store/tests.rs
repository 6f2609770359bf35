use std::fs;

use tempfile::{TempDir, tempdir};

use super::*;

fn open(folder: &TempDir, mode: CacheMode) -> Store {
    Store::new(CacheOptions::new(mode, folder.path()))
}

fn key(number: u32) -> Digest {
    Digest::new("test", &number)
}

fn fill(store: &Store, numbers: std::ops::Range<u32>) {
    numbers.for_each(|number| _ = store.put(&key(number), &number));
    store.flush();
}

/// How many of `numbers` are found. A wrong answer fails the test.
fn hits(store: &Store, numbers: std::ops::Range<u32>) -> usize {
    let found = numbers.filter_map(|number| Some((number, store.get::<u32>(&key(number))?)));
    found.inspect(|(number, value)| assert_eq!(number, value)).count()
}

#[test]
fn only_use_replays_and_only_verify_compares() {
    for (mode, replayed, audit, left) in [
        (CacheMode::Use, Some(1), Audit::Passed, 2),
        (CacheMode::Verify, None, Audit::Differed, 2),
        (CacheMode::Refresh, None, Audit::Passed, 2),
        (CacheMode::Off, None, Audit::Passed, 1),
    ] {
        let folder = tempdir().unwrap();
        open(&folder, CacheMode::Use).put(&key(0), &1);
        assert_eq!(open(&folder, mode).get(&key(0)), replayed);
        assert_eq!(open(&folder, mode).put(&key(0), &1), Audit::Passed);
        assert_eq!(open(&folder, mode).put(&key(0), &2), audit);
        assert_eq!(open(&folder, CacheMode::Use).get(&key(0)), Some(left));
    }
}

#[test]
fn nothing_is_created_unless_needed() {
    let folder = tempdir().unwrap();
    fill(&open(&folder, CacheMode::Off), 0..3);
    open(&folder, CacheMode::Use).flush();
    assert_eq!(open(&folder, CacheMode::Use).usage().unwrap().entries, 0);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

/// Later releases must keep this passing, or raise the format version.
#[test]
fn a_file_of_format_one_is_read() {
    let folder = tempdir().unwrap();
    let file = rusqlite::Connection::open(folder.path().join("outcomes-v1.sqlite")).unwrap();
    let table = "CREATE TABLE entries (key BLOB PRIMARY KEY, used, checksum, value) WITHOUT ROWID";
    file.execute_batch(table).unwrap();
    let (key, value) = ([7; 32], [0xac, 0x02]);
    let checksum: [u8; 32] = blake3::keyed_hash(&key, &value).into();
    file.execute("INSERT INTO entries VALUES (?, 0, ?, ?)", (key, checksum, value)).unwrap();
    assert_eq!(open(&folder, CacheMode::Use).get(&Digest(key)), Some(300_u32));
}

#[test]
fn an_entry_under_another_key_is_damage() {
    let folder = tempdir().unwrap();
    fill(&open(&folder, CacheMode::Use), 0..1);
    let file = rusqlite::Connection::open(Table::path(folder.path())).unwrap();
    file.execute("UPDATE entries SET key = ?", [key(1).0]).unwrap();
    let store = open(&folder, CacheMode::Use);
    assert_eq!(store.get::<u32>(&key(1)), None);
    assert!(matches!(store.take_warning(), Some(CacheError::Damaged { .. })));
    assert_eq!(store.take_warning(), None);
}

#[test]
fn damage_never_gives_a_wrong_answer_and_heals() {
    let folder = tempdir().unwrap();
    let path = Table::path(folder.path());
    fill(&open(&folder, CacheMode::Use), 0..100);
    let sound = fs::read(&path).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    // Every byte of the header first, and then anywhere.
    for round in 0..220 {
        let mut bytes = sound.clone();
        match round {
            0..100 => bytes[round] ^= 1 << random.u8(..8),
            100..120 => bytes.truncate(random.usize(..sound.len())),
            _ => (100..round).for_each(|_| bytes[random.usize(..sound.len())] ^= random.u8(1..)),
        }
        fs::write(&path, bytes).unwrap();
        for _ in 0..2 {
            let store = open(&folder, CacheMode::Use);
            for number in (0..100).filter(|&number| hits(&store, number..number + 1) == 0) {
                store.put(&key(number), &number);
            }
        }
        assert_eq!(hits(&open(&folder, CacheMode::Use), 0..100), 100, "round {round}");
    }
}

#[test]
fn a_full_disk_costs_one_warning_and_keeps_what_was_stored() {
    let folder = tempdir().unwrap();
    let store = open(&folder, CacheMode::Use);
    fill(&store, 0..10);
    store.state().table.as_ref().unwrap().forbid_growth();
    fill(&store, 10..1000);
    assert!(store.take_warning().unwrap().to_string().contains("full"));
    fill(&store, 1000..2000);
    assert_eq!(store.take_warning(), None);
    assert_eq!(hits(&store, 0..2000), 10);
}

#[test]
fn deleting_the_folder_under_a_running_store_is_safe() {
    let folder = tempdir().unwrap();
    let store = open(&folder, CacheMode::Use);
    fill(&store, 0..10);
    fs::remove_dir_all(folder.path()).unwrap();
    fill(&store, 10..15);
    assert_eq!(store.take_warning(), None);
    assert_eq!(hits(&open(&folder, CacheMode::Use), 0..15), 5);
}

#[test]
fn stores_at_the_same_moment_lose_nothing() {
    let folder = tempdir().unwrap();
    std::thread::scope(|scope| {
        for part in 0..4 {
            let store = open(&folder, CacheMode::Use);
            scope.spawn(move || {
                (part * 10..part * 10 + 10).for_each(|n| fill(&store, n * 5..n * 5 + 5));
                assert_eq!(store.take_warning(), None);
            });
        }
    });
    assert_eq!(hits(&open(&folder, CacheMode::Use), 0..200), 200);
}

#[test]
fn the_least_recently_used_entries_are_evicted() {
    let folder = tempdir().unwrap();
    let at = |clock| {
        let mut store = open(&folder, CacheMode::Use);
        (store.clock, store.options.max_bytes) = (clock, 128 << 10);
        store
    };
    fill(&at(|| 0), 0..1000);
    assert_eq!(hits(&at(|| 10_000), 0..50), 50);
    fill(&at(|| 20_000), 1000..1700);

    let store = at(|| 20_000);
    assert!(store.usage().unwrap().bytes <= 128 << 10);
    assert_eq!(hits(&store, 0..50) + hits(&store, 1000..1700), 750);
    assert!(hits(&store, 50..1000) < 100);
}

#[test]
fn clearing_takes_every_format_and_nothing_else() {
    let folder = tempdir().unwrap();
    let store = open(&folder, CacheMode::Use);
    fill(&store, 0..3);
    for name in ["outcomes-v2.sqlite", "outcomes-very-old.sqlite"] {
        fs::write(folder.path().join(name), "text").unwrap();
    }
    assert_eq!(store.usage().unwrap().entries, 3);
    store.clear().unwrap();
    let left = fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(left.collect::<Vec<_>>(), ["outcomes-very-old.sqlite"]);
}

#[test]
fn a_lock_is_waited_for_once_and_costs_no_entry() {
    let folder = tempdir().unwrap();
    fill(&open(&folder, CacheMode::Use), 0..5);
    let holder = rusqlite::Connection::open(Table::path(folder.path())).unwrap();
    for (lock, numbers, readable) in [("EXCLUSIVE", 5..10, 0), ("IMMEDIATE", 10..15, 5)] {
        holder.execute_batch(&format!("BEGIN {lock}")).unwrap();
        let store = open(&folder, CacheMode::Use);
        assert_eq!(hits(&store, 0..5), readable);
        fill(&store, numbers.clone());
        assert!(matches!(store.take_warning(), Some(CacheError::Locked { .. })));
        assert!(store.state().is_locked_out);

        holder.execute_batch("COMMIT").unwrap();
        store.flush();
        assert!(!store.state().is_locked_out);
        assert_eq!(hits(&store, 0..numbers.end), numbers.end as usize);
    }
}
