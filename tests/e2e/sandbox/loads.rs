//! Guests that misbehave before their first call.

use std::fs::{self, File};

use super::bench::Bench;
use crate::support::*;

const SETUP: &str = "sluice:channel/setup@0.1.0";

/// A component with `parts`, and a sound function that it exports as `check` of `interface`.
fn component(interface: &str, parts: &str) -> Vec<u8> {
    let text = format!(
        r#"(component {parts}
             (core module $code (memory (export "memory") 1) (func (export "check") (result i32) i32.const 0))
             (core instance $running (instantiate $code))
             (alias core export $running "memory" (core memory $memory))
             (func $check (result (result (error string)))
               (canon lift (core func $running "check") (memory $memory)))
             (instance $role (export "check" (func $check)))
             (export "{interface}" (instance $role)))"#
    );
    wat::parse_str(text).unwrap()
}

/// A guest that is sound but for `copies` instances of a core module with `fields`.
fn with_module(fields: &str, copies: usize) -> Vec<u8> {
    let instances = "(core instance (instantiate $odd))".repeat(copies);
    component(SETUP, &format!("(core module $odd {fields}) {instances}"))
}

/// A guest that asks for `what` two to the power of `levels` times, in a few bytes for each level.
fn doubling(what: &str, levels: usize) -> Vec<u8> {
    let level = |n: usize| {
        let instance = format!("(instance (instantiate $level{}))", n - 1);
        format!("(component $level{n} {instance} {instance})")
    };
    let nest: String = (1..=levels).map(level).collect();
    component(SETUP, &format!("(component $level0 {what}) {nest} (instance (instantiate $level{levels}))"))
}

#[track_caller]
fn refused(file: &[u8], why: &[&str]) {
    Bench::of("odd", file, "").cannot_load(why);
}

#[test]
fn a_guest_within_every_limit_loads() {
    let bench = Bench::of("odd", &with_module("(memory 800) (table 1000 funcref)", 2), "");
    assert_eq!(bench.home.guest_when("odd", |_| true)["state"], "ready");
}

#[test]
fn a_guest_whose_memories_are_too_large_together() {
    refused(&with_module("(memory 800)", 3), &["128 MiB", "memory_mb"]);
}

#[test]
fn a_guest_whose_memories_grow_too_large_together() {
    let growing = "(memory 1) (func $grow (drop (memory.grow (i32.const 800)))) (start $grow)";
    refused(&with_module(growing, 3), &["128 MiB", "memory_mb"]);
}

#[test]
fn a_guest_with_too_many_memories() {
    refused(&with_module("(memory 1)", 4), &["memories"]);
}

#[test]
fn a_guest_with_too_many_tables() {
    refused(&with_module("(table 1 funcref)", 9), &["tables"]);
}

#[test]
fn a_guest_with_a_huge_table() {
    refused(&with_module("(table 1000000 funcref)", 1), &["table", "100000"]);
}

#[test]
fn a_guest_that_grows_a_huge_table() {
    let growing =
        "(table 1 funcref) (func $grow (drop (table.grow (ref.null func) (i32.const 100000000)))) (start $grow)";
    refused(&with_module(growing, 1), &["table", "100000"]);
}

#[test]
fn a_guest_with_too_many_instances() {
    refused(&with_module("", 64), &["instances"]);
}

#[test]
fn a_small_file_that_unfolds_into_a_million_parts() {
    let imports: String = (0..250).map(|n| format!(r#"(import "from" "{n}" (func))"#)).collect();
    let exports: String = (0..250).map(|n| format!(r#"(export "{n}" (func $it))"#)).collect();
    let pair = format!(
        r#"(core module $gives (func $it) {exports}) (core module $takes {imports})
           (core instance $given (instantiate $gives))
           (core instance (instantiate $takes (with "from" (instance $given))))"#
    );
    refused(&doubling(&pair, 12), &["too many parts"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_compiles_without_end_delays_no_other_source_and_outlives_no_hub() {
    let mut bench = Bench::start("odd", "", |_| {});
    let threads = format!("/proc/{}/task", bench.agent.process.id());

    bench.home.write("guests/odd.wasm", doubling("", 50));

    let compiler = within(PATIENCE, "the compiler starts", || {
        let mut threads = fs::read_dir(&threads).unwrap().map(|thread| thread.unwrap().path());
        threads.find_map(|thread| fs::read_to_string(thread.join("children")).ok()?.trim().parse::<u32>().ok())
    });
    let is_running = || fs::read(format!("/proc/{compiler}/cmdline")).is_ok_and(|command| !command.is_empty());
    bench.holds("hello", &["compiling"]);
    assert!(is_running());

    bench.agent.process.kill();

    eventually("the compiler ends", || !is_running());
}

#[test]
fn a_guest_that_hoards_handles_to_a_resource_of_its_own() {
    let hoard = r#"(type $token (resource (rep i32)))
        (core func $new (canon resource.new $token))
        (core module $odd
          (import "token" "new" (func $new (param i32) (result i32)))
          (func $hoard (loop (drop (call $new (i32.const 0))) (br 0)))
          (start $hoard))
        (core instance (instantiate $odd (with "token" (instance (export "new" (func $new))))))"#;
    refused(&component(SETUP, hoard), &["cannot start", "1024 handles"]);
}

#[test]
fn a_guest_that_shares_memory_between_threads() {
    refused(&with_module("(memory 1 1 shared)", 1), &["not a valid component", "threads"]);
}

#[test]
fn a_guest_whose_start_function_never_ends() {
    refused(&with_module("(func $spin (loop (br 0))) (start $spin)", 1), &["cannot start", "timeout_ms"]);
}

#[test]
fn a_guest_that_does_its_work_on_the_way_back_from_deep_calls() {
    let work = "f64.sqrt local.get $x f64.div ".repeat(10_000);
    let unwinding = format!(
        "(func $down (param $depth i32) (param $x f64) (result f64)
           (if (result f64) (local.get $depth)
             (then (call $down (i32.sub (local.get $depth) (i32.const 1)) (local.get $x)))
             (else (local.get $x)))
           {work})
         (func $start (drop (call $down (i32.const 10000) (f64.const 3))))
         (start $start)"
    );
    Bench::of("odd", &with_module(&unwinding, 1), "timeout_ms = 50").cannot_load(&["cannot start", "50 ms"]);
}

#[test]
fn a_guest_whose_start_function_recurses() {
    refused(&with_module("(func $again (call $again)) (start $again)", 1), &["cannot start", "stack exhausted"]);
}

#[test]
fn a_guest_that_imports_a_power_that_does_not_exist() {
    let import = r#"(import "sluice:channel/secrets@0.1.0" (instance (export "read" (func))))"#;
    refused(&component(SETUP, import), &["does not provide", "sluice:channel/secrets"]);
}

#[test]
fn a_guest_that_exports_another_version() {
    refused(&component("sluice:channel/setup@0.2.0", ""), &["0.2.0", "0.1.0"]);
}

#[test]
fn a_guest_that_exports_the_wrong_type() {
    refused(&component("sluice:channel/filter@0.1.0", ""), &["wrong type", "filter@0.1.0"]);
}

#[test]
fn a_guest_that_exports_a_role_that_does_not_exist() {
    refused(&component("sluice:channel/approver@0.1.0", ""), &["approver", "no role"]);
}

#[test]
fn a_guest_that_exports_no_role() {
    refused(&component("other:package/setup@0.1.0", ""), &["exports no role"]);
}

#[test]
fn an_oversized_file() {
    let sparse = |home: &Home| File::create(home.path("guests/huge.wasm")).unwrap().set_len(1 << 30).unwrap();
    Bench::start("huge", "", sparse).cannot_load(&["over the limit of 64 MiB"]);
}

#[test]
fn precompiled_code_in_the_guests_folder() {
    let donor = Bench::new("quiet", "");
    let digest = donor.home.guest_when("quiet", |_| true)["digest"].as_str().unwrap().to_owned();
    let mut cache = fs::read_dir(donor.home.path("state/cache")).unwrap().map(Result::unwrap);
    let compiled = cache.find(|file| file.file_name().to_string_lossy().starts_with(&digest)).unwrap();

    Bench::of("native", &fs::read(compiled.path()).unwrap(), "").cannot_load(&["not WebAssembly"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_replaced_guest_leaves_no_memory_behind() {
    let mut bench = Bench::new("quiet", "");
    let text = "word ".repeat(180_000);
    let mut heap_after = |versions: std::ops::Range<u32>| {
        for version in versions {
            bench.grant(&format!("config.version = {version}"));
            bench.passes(&text);
        }
        bench.agent.process.heap_bytes()
    };

    let (before, after) = (heap_after(0..10), heap_after(10..40));

    assert!(after < before + 15 * text.len(), "it grew from {before} to {after} bytes");
}

#[test]
fn one_guest_too_many_is_refused_and_the_hub_goes_on() {
    let home = Home::new();
    let sound = component(SETUP, "");
    (0..=200).for_each(|number| home.write(&format!("guests/copy{number}.wasm"), &sound));

    let _hub = home.serve();

    assert_mentions(&home.status()["problems"], &["room for 200 guests"]);
    let ready = items(&home.status()["guests"]).iter().filter(|guest| guest["state"] == "ready").count();
    assert_eq!(ready, 200);
    home.dev().post("hello").id_if("held");
}
