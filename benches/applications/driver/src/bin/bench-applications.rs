//! `cargo xtask bench-applications`

fn main() -> anyhow::Result<()> {
    bench_driver::applications::run()
}
