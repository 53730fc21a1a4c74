use std::{
    error::Error,
    sync::mpsc,
    time::{Duration, Instant},
};

use plenum_protocol::*;
use plenum_testing::bench::report_time;

use crate::client::Client;

/// Reports how long the reply takes, and the longest that another request waited meanwhile.
pub fn measure<T: FromReply>(
    scene: &str,
    client: &mut Client,
    command: impl Into<Command>,
) -> Result<T, Box<dyn Error>> {
    let (sender, replies) = mpsc::channel();
    let link = client.engine.connect(Role::System, Box::new(move |event| drop(sender.send((Instant::now(), event)))));
    let (began, mut longest_wait) = (Instant::now(), Duration::ZERO);
    link.send(Request { id: RequestId(1), command: command.into() });
    loop {
        let asked = Instant::now();
        client.get::<Preferences>(SettingsCommand::Preferences);
        longest_wait = asked.elapsed().max(longest_wait);
        if let Ok((ended, Event::Reply { result, .. })) = replies.recv_timeout(Duration::from_millis(5)) {
            report_time(&format!("{scene}: time"), ended - began);
            report_time(&format!("{scene}: longest wait of another request"), longest_wait);
            return Ok(T::from_reply(result?).ok_or("another reply")?);
        }
    }
}
