//! Invalid uses of the macros, which must not compile.
//!
//! A `compile_fail` test passes on any error, so each group starts with a variant that compiles.

/// For each name, generates a doctest of the valid program and one of each invalid program.
macro_rules! compile_fail_tests {
    ($($name:ident: $before:literal [$valid:literal, $($invalid:literal),+] $after:literal;)+) => {
        $(
            #[doc = concat!("```no_run\n", $before, $valid, $after, "\n```")]
            $(#[doc = concat!("```compile_fail\n", $before, $invalid, $after, "\n```")])+
            mod $name {}
        )+
    };
}

compile_fail_tests! {
    options_of_main: "#[tachio::main(" [
        "worker_threads = 1",
        "workers = 1",
        "worker_threads",
        "worker_threads = 0",
        "worker_threads = \"1\"",
        "worker_threads = 1, worker_threads = 1",
        "worker_threads = 1, flavor = \"current_thread\"",
        "flavor = \"threaded\"",
        "current_thread",
        "crate = \"not a path\"",
        "start_paused = true",
        "unhandled_panic = \"ignore\"",
        "seed = 1, flavor = \"current_thread\""
    ] ")] async fn main() {}";

    options_of_test: "#[tachio::test(" [
        "seeds = 1",
        "seeds = 0",
        "seeds = 1, seed = 1",
        "seeds = 1, flavor = \"multi_thread\"",
        "worker_threads = 1",
        "start_paused = 1",
        "unhandled_panic = \"abort\""
    ] ")] async fn test() {}";

    items: "#[tachio::main] " [
        "async fn main() {}",
        "fn main() {}",
        "async fn main(argument: u8) {}",
        "async fn main() { 1 }",
        "struct Main; fn main() {}"
    ] "";

    second_attribute: "#[tachio::test] " ["#[ignore]", "#[test]"] " async fn test() {}";

    branches: "async fn run() { tachio::select! { " [
        "() = async {} => {} else => {}",
        "",
        "async {} => {}",
        "() = 1 => {}",
        "else => {}, () = async {} => {}",
        "#[inline] () = async {} => {}"
    ] " } }";

    try_join_outputs: "async fn run() { let _ = tachio::try_join!(async { Ok::<u8, u8>(1) }, " [
        "async { Err::<(), u8>(1) }",
        "async { Err::<(), char>('1') }",
        "async { 1 }"
    ] "); }";

    unsafe_code_in_a_branch: "async unsafe fn risky() {} async fn run() { " [
        "tachio::select! { () = unsafe { risky() } => {} }",
        "tachio::select! { () = risky() => {} }",
        "tachio::select! { () = async {} => drop(risky()) }",
        "tachio::join!(risky());"
    ] " }";
}
