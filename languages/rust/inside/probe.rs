// What Rust's probes call. It uses no `unsafe` and no prelude, so that it fits any crate.
// The test harness runs each test in a new thread, which has the test's name.
extern crate std as deadload;
use self::deadload::{backtrace::Backtrace, cell::Cell, format, fs, io, string::String, thread};
use self::deadload::sync::atomic::{AtomicU8, Ordering};

// A backtrace takes a millisecond, so only the first few threads to reach a function give one.
const CALLERS: u8 = 3;
const UNSEEN: Cell<bool> = Cell::new(false);
const NONE: AtomicU8 = AtomicU8::new(0);
static TRACED: [AtomicU8; COUNT] = [NONE; COUNT];
deadload::thread_local!(static SEEN: [Cell<bool>; COUNT] = const { [UNSEEN; COUNT] });

pub(super) fn hit(number: usize) {
    if !SEEN.with(|seen| seen[number - FIRST].replace(true)) {
        report(number);
    }
}

fn report(number: usize) {
    let current = thread::current();
    let test = current.name().unwrap_or("");
    let (mut alias, mut callers) = (String::new(), String::new());
    if TRACED[number - FIRST].load(Ordering::Relaxed) < CALLERS {
        TRACED[number - FIRST].fetch_add(1, Ordering::Relaxed);
        let trace = format!("{}", Backtrace::force_capture());
        for line in trace.lines() {
            let symbol = line.split_once(": ").unwrap_or(("", "")).1;
            if symbol.is_empty() || symbol.contains("deadload_probe") {
                alias.truncate(if symbol.is_empty() { alias.len() } else { 0 });
            } else if alias.is_empty() {
                alias = format!("alias\t{}\t{}\n", number, symbol);
            } else if !test.is_empty() && symbol.ends_with(&format!("::{}", test)) {
                callers += "\t!";
                break;
            } else if !symbol.starts_with("std::") && !symbol.starts_with("core::") {
                callers += &format!("\t{}", symbol);
            }
        }
    }
    // Each documentation test is a program of this name.
    let program = deadload::env::args_os().next().unwrap_or_default();
    let is_example = program.to_string_lossy().ends_with("rust_out");
    let scope = if is_example { String::from("(doctest)") } else { format!("::{}", test) };
    let lines = format!("{}call\t{}\t{}{}\n", alias, number, scope, callers);
    let log = fs::OpenOptions::new().append(true).open("@TRACE@/log");
    let _ = log.and_then(|mut log| io::Write::write_all(&mut log, lines.as_bytes()));
}
