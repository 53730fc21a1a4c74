//! Has the linker put the functions of `app/link-order` side by side, fold equal functions and pack relocations.
//!
//! The system maps a program in large pieces, so a function in use brings its neighbours into memory too.

use std::{env, error::Error, fs, path::Path, process::Command};

fn main() -> Result<(), Box<dyn Error>> {
    // Cargo names no custom profile, and packages are the builds with Temporal.
    let profile = if env::var_os("CARGO_FEATURE_TEMPORAL").is_some() { "dist" } else { "release" };
    let order = format!("app/link-order/{profile}.txt");
    println!("cargo::rerun-if-changed={order}");
    if env::var("PROFILE")? != "release" || env::var("TARGET")? != "x86_64-unknown-linux-gnu" {
        return Ok(());
    }
    let order = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join(order);
    let ordered = [format!("-Wl,--symbol-ordering-file={}", order.display()), "-Wl,--no-warn-symbol-ordering".into()];
    // Unpacked, they are megabytes that every start reads.
    let packed = ["-Wl,-z,pack-relative-relocs".to_owned()];
    let folded = ["-Wl,--icf=all".to_owned()];
    for flags in [ordered.as_slice(), &packed, &folded] {
        if works(flags)? {
            flags.iter().for_each(|flag| println!("cargo::rustc-link-arg-bins={flag}"));
        }
    }
    Ok(())
}

/// GNU ld neither orders nor folds, and glibc before 2.36 loads no packed relocations.
fn works(flags: &[String]) -> Result<bool, Box<dyn Error>> {
    let folder = env::var("OUT_DIR")?;
    fs::write(Path::new(&folder).join("probe.rs"), "fn main() {}")?;
    let probe = Command::new(env::var("RUSTC")?)
        .current_dir(&folder)
        .arg("probe.rs")
        .args(env::var("CARGO_ENCODED_RUSTFLAGS")?.split_terminator('\x1f'))
        .args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")))
        .args(flags.iter().map(|flag| format!("-Clink-arg={flag}")))
        .output()?;
    let ran = || Command::new(Path::new(&folder).join("probe")).output().is_ok_and(|run| run.status.success());
    Ok(probe.status.success() && ran())
}
