//! `cargo xtask bench-mixed-load`

fn main() -> anyhow::Result<()> {
    bench_driver::mixed_load::run()
}
