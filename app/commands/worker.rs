use anyhow::Result;
use plenum_protocol::ConnectionCommand;
use serde_json::json;

use crate::{
    client::{Client, with_engine},
    cluster::{self, Working},
    input::WrongUsage,
    logs,
    output::Output,
    stopping::Stops,
};

pub fn perform(arguments: Working, output: &Output) -> Result<()> {
    let unnamed = || WrongUsage::error("name the cluster to work for: `plenum worker --temporal ADDRESS`");
    let address = arguments.cluster.address.clone().ok_or_else(unnamed)?;
    let (stops, _echo) = (Stops::catch()?, logs::echo());
    with_engine(|engine| {
        // This also fails if the data folder cannot be opened, before any step does.
        let folder = crate::input::folder(".").map_err(anyhow::Error::msg)?;
        Client::local(engine).request::<()>(ConnectionCommand::WorkIn { folder })?;
        // Where it shares a gateway's folder, that gateway's keys reach its programs too.
        let _exposure = engine.expose(None);
        #[cfg_attr(not(feature = "temporal"), expect(clippy::let_unit_value, reason = "it only refuses"))]
        let working = cluster::work(arguments, engine, stops.stopper.clone())?;
        output.confirm(&json!({"temporal": address}), format_args!("Working for {address}"))?;
        stops.then_drain(working)
    })
}
