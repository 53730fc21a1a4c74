//! Waits for a time on the wall clock. Ordinary timers stand still while the computer sleeps, and miss a clock being set.

use std::{
    ops::Range,
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread,
    time::{Duration, SystemTime},
};

/// How often to read the clock where the system has no timer on it.
const LOOK_INTERVAL: Duration = Duration::from_secs(60);

/// Dropping it calls it off.
pub struct Alarm {
    _wanted: Sender<()>,
    #[cfg(target_os = "linux")]
    _timer: Option<linux::Timer>,
}

impl Alarm {
    /// `ring` is called on another thread. It is also called once the clock is set back to before this call, since
    /// the time may then be the wrong one to wait for.
    pub fn at(time: SystemTime, ring: impl FnOnce() + Send + 'static) -> Self {
        let ((_wanted, called_off), began) = (mpsc::channel(), SystemTime::now());
        #[cfg(target_os = "linux")]
        let (_timer, expiry) = linux::Timer::at(time).ok().unzip();
        thread::spawn(move || {
            #[cfg(target_os = "linux")]
            if let Some(mut expiry) = expiry {
                // Whether it expired, failed or was called off, the clock has the last word.
                std::io::Read::read_exact(&mut expiry, &mut [0; 8]).ok();
            }
            if ends(began..time, &called_off) {
                ring();
            }
        });
        Self {
            _wanted,
            #[cfg(target_os = "linux")]
            _timer,
        }
    }
}

fn ends(wait: Range<SystemTime>, called_off: &Receiver<()>) -> bool {
    loop {
        let now = SystemTime::now();
        let left = wait.end.duration_since(now).ok().filter(|_| now >= wait.start).unwrap_or_default();
        match called_off.recv_timeout(left.min(LOOK_INTERVAL)) {
            Err(RecvTimeoutError::Timeout) if left.is_zero() => return true,
            Err(RecvTimeoutError::Timeout) => {}
            _ => return false,
        }
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::{
        fs::File,
        io,
        os::fd::OwnedFd,
        time::{Duration, SystemTime, UNIX_EPOCH},
    };

    use rustix::time::{
        Itimerspec, TimerfdClockId, TimerfdFlags, TimerfdTimerFlags, Timespec, timerfd_create, timerfd_settime,
    };

    /// Dropping it makes it expire, which frees the thread that waits.
    pub struct Timer(OwnedFd);

    impl Timer {
        /// Reading the file waits until `time`, or fails once the clock is set.
        pub fn at(time: SystemTime) -> io::Result<(Self, File)> {
            let timer = Self(timerfd_create(TimerfdClockId::Realtime, TimerfdFlags::CLOEXEC)?);
            timer.set(time.duration_since(UNIX_EPOCH).unwrap_or_default())?;
            let expiry = timer.0.try_clone()?.into();
            Ok((timer, expiry))
        }

        fn set(&self, since_1970: Duration) -> io::Result<()> {
            // Zero would switch it off.
            let it_value = Timespec::try_from(since_1970.max(Duration::from_nanos(1))).map_err(io::Error::other)?;
            let once = Itimerspec { it_interval: Timespec::default(), it_value };
            let flags = TimerfdTimerFlags::ABSTIME | TimerfdTimerFlags::CANCEL_ON_SET;
            Ok(timerfd_settime(&self.0, flags, &once).map(drop)?)
        }
    }

    impl Drop for Timer {
        fn drop(&mut self) {
            // At worst the thread ends at the time that was set.
            self.set(Duration::ZERO).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn alarm_in(delay: Duration) -> (Alarm, Receiver<SystemTime>) {
        let (ring, rung) = mpsc::channel();
        (Alarm::at(SystemTime::now() + delay, move || ring.send(SystemTime::now()).unwrap()), rung)
    }

    #[test]
    fn it_rings_no_sooner_than_its_time_and_not_once_dropped() {
        let (start, delay) = (SystemTime::now(), Duration::from_millis(30));
        let (_alarm, rung) = alarm_in(delay);
        assert!(rung.recv().unwrap() >= start + delay);

        let (alarm, rung) = alarm_in(Duration::from_secs(3600));
        drop(alarm);
        assert!(rung.recv().is_err());
    }

    #[test]
    fn a_wait_ends_once_the_clock_is_set_back_to_before_it_began() {
        let ((_wanted, called_off), hour) = (mpsc::channel(), Duration::from_hours(1));
        let began = SystemTime::now() + hour;
        assert!(ends(began..began + hour, &called_off));
    }
}
