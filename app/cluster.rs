//! The flags that name a Temporal cluster, and its use by `serve` and `worker`.

use std::{num::NonZeroU16, path::PathBuf};

use clap::ValueHint;

#[cfg(not(feature = "temporal"))]
pub use absent::{submit, work};
#[cfg(feature = "temporal")]
pub use present::{submit, work};

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Temporal")]
pub struct Arguments {
    /// The cluster that runs workflows, as HOST[:PORT]. TLS is used beyond loopback, unless it begins with http://
    #[arg(long = "temporal", id = "temporal", value_name = "ADDRESS")]
    pub address: Option<String>,
    /// [default: default]
    #[arg(long, value_name = "NAME", requires = "temporal")]
    temporal_namespace: Option<String>,
    /// The task queue that a gateway and its workers share [default: plenum]
    #[arg(long, value_name = "NAME", requires = "temporal", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    temporal_queue: Option<String>,
    /// A file that holds the cluster's API key
    #[arg(long, value_name = "FILE", requires = "temporal", value_hint = ValueHint::FilePath)]
    temporal_api_key_file: Option<PathBuf>,
    /// Trust this PEM certificate authority, in place of the system's
    #[arg(long, value_name = "FILE", requires = "temporal", value_hint = ValueHint::FilePath)]
    temporal_ca: Option<PathBuf>,
    /// Show the cluster this PEM certificate chain
    #[arg(long, value_name = "FILE", requires_all = ["temporal", "temporal_cert_key"], value_hint = ValueHint::FilePath)]
    temporal_cert: Option<PathBuf>,
    /// That certificate's PEM private key
    #[arg(long, value_name = "FILE", requires = "temporal_cert", value_hint = ValueHint::FilePath)]
    temporal_cert_key: Option<PathBuf>,
}

// What only a gateway decides.
#[derive(clap::Args)]
#[group(skip)]
pub struct Submitting {
    #[command(flatten)]
    pub cluster: Arguments,
    /// How long a worker may be silent before its steps count as cut short [default: 30]
    #[arg(long, value_name = "SECONDS", requires = "temporal", value_parser = clap::value_parser!(u16).range(3..))]
    worker_timeout: Option<u16>,
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Working {
    /// How many steps it performs at once
    #[arg(long, value_name = "N", default_value = "32")]
    concurrency: NonZeroU16,
    /// How long its steps may go on once it is told to stop
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    drain: u16,
    #[command(flatten)]
    pub cluster: Arguments,
}

#[cfg(feature = "temporal")]
mod present {
    use std::{fs, path::Path, sync::Arc, time::Duration};

    use anyhow::{Context, Result, bail};
    use plenum_engine::Engine;
    use plenum_protocol::Secret;
    use plenum_temporal::{Options, Temporal};

    use super::{Arguments, Submitting, Working};
    use crate::stopping::Stopper;

    const MAX_FILE_BYTES: u64 = 1 << 20;

    pub fn submit(given: Submitting, engine: &Engine, stopper: Stopper) -> Result<impl Send + use<>> {
        let mut options = options(given.cluster)?;
        options.worker_timeout = given.worker_timeout.map_or(options.worker_timeout, seconds);
        let temporal = Temporal::connect(options)?;
        let home = pollster::block_on(engine.join(Arc::new(temporal.clone())))?;
        Ok(temporal.follow(engine.host(), &home, move |problem| stopper.fail(problem)))
    }

    pub fn work(given: Working, engine: &Engine, stopper: Stopper) -> Result<impl Send + use<>> {
        let (concurrency, drain) = (given.concurrency.get().into(), seconds(given.drain));
        let temporal = Temporal::connect(options(given.cluster)?)?;
        Ok(temporal.work(engine.host(), concurrency, drain, move |problem| stopper.fail(problem)))
    }

    fn seconds(count: u16) -> Duration {
        Duration::from_secs(count.into())
    }

    fn options(given: Arguments) -> Result<Options> {
        let usual = Options::new(given.address.unwrap_or_default());
        let identity = given.temporal_cert.zip(given.temporal_cert_key);
        Ok(Options {
            namespace: given.temporal_namespace.unwrap_or(usual.namespace),
            queue: given.temporal_queue.unwrap_or(usual.queue),
            api_key: given.temporal_api_key_file.as_deref().map(key).transpose()?,
            authority: given.temporal_ca.as_deref().map(pem).transpose()?,
            identity: identity.map(|(chain, key)| anyhow::Ok((pem(&chain)?, pem(&key)?))).transpose()?,
            ..usual
        })
    }

    fn key(path: &Path) -> Result<Secret> {
        let text = text(path)?;
        let key = text.trim().trim_start_matches("Bearer ").trim_start();
        if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            bail!("{} should hold an API key and nothing else", path.display());
        }
        Ok(Secret::new(key))
    }

    fn pem(path: &Path) -> Result<Vec<u8>> {
        let text = Some(text(path)?).filter(|text| text.contains("-----BEGIN "));
        text.map(String::into_bytes).with_context(|| format!("{} is not in PEM format", path.display()))
    }

    fn text(path: &Path) -> Result<String> {
        let mut bytes = Vec::new();
        let read = fs::File::open(path)
            .and_then(|file| std::io::copy(&mut std::io::Read::take(file, MAX_FILE_BYTES), &mut bytes));
        if read.with_context(|| format!("could not read {}", path.display()))? == MAX_FILE_BYTES {
            bail!("{} is too large for a key or a certificate", path.display());
        }
        Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }
}

#[cfg(not(feature = "temporal"))]
mod absent {
    use anyhow::{Result, bail};
    use plenum_engine::Engine;

    use super::{Submitting, Working};
    use crate::stopping::Stopper;

    const ADVICE: &str =
        "this Plenum was built without Temporal. Use a release package, or build it with `--features temporal`";

    pub fn submit(_: Submitting, _: &Engine, _: Stopper) -> Result<()> {
        bail!(ADVICE)
    }

    pub fn work(_: Working, _: &Engine, _: Stopper) -> Result<()> {
        bail!(ADVICE)
    }
}
