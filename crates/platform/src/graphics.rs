//! What makes a window start sooner and draw more cheaply. Only Linux needs any of it.

/// Keeps the graphics driver loaded. Drop it once the window has a context of its own.
#[derive(Default)]
pub struct Preparation {
    _release: Option<std::sync::mpsc::SyncSender<()>>,
}

/// Call it just before making the window.
pub fn prepare() -> Preparation {
    keep_frame_memory();
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    return linux::prepare();
    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    Preparation::default()
}

/// Otherwise glibc gives each frame's memory back and faults it in again, twenty times a frame.
pub fn keep_frame_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    linux::keep_frame_memory();
}

/// Lowers this thread's priority for good, so that on few cores its work does not delay a frame.
pub fn give_way_to_frames() {
    // Only on Linux is this the thread's own, and not the whole process's.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
}

/// Drops `large`, and gives its memory to the system. Otherwise each thread's heap would keep as much as a frame's does.
pub fn give_back<T>(large: T) {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    linux::keep_no_memory();
    drop(large);
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    linux::trim_heaps();
    keep_frame_memory();
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "it calls glibc, Xlib and GLX")]
mod linux {
    use std::{ptr, sync::mpsc, thread};

    use x11_dl::{glx::Glx, xcursor::Xcursor, xinput2::XInput2, xlib::Xlib, xlib_xcb::Xlib_xcb};
    use xkbcommon_dl::{x11::xkbcommon_x11_option, xkbcommon_compose_option, xkbcommon_option};

    use super::Preparation;

    /// More than a frame allocates and frees.
    const KEPT_HEAP_BYTES: i32 = 16 << 20;
    /// Larger blocks go back to the system as soon as they are freed. The vertices of a full terminal are smaller.
    const OWN_MAPPING_BYTES: i32 = 8 << 20;

    pub fn keep_frame_memory() {
        // SAFETY: mallopt takes only numbers, and locks the heap itself.
        unsafe {
            libc::mallopt(libc::M_TRIM_THRESHOLD, KEPT_HEAP_BYTES);
            libc::mallopt(libc::M_MMAP_THRESHOLD, OWN_MAPPING_BYTES);
        }
    }

    /// The end of a thread's heap is cut only as it is freed.
    pub fn keep_no_memory() {
        // SAFETY: as above.
        unsafe { libc::mallopt(libc::M_TRIM_THRESHOLD, 0) };
    }

    /// Releases the gaps between what is still in use.
    pub fn trim_heaps() {
        // SAFETY: it takes only a number, and locks each heap itself.
        unsafe { libc::malloc_trim(0) };
    }

    pub fn prepare() -> Preparation {
        let is_x11 = ["WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().all(|name| crate::variable(name).is_none());
        Preparation { _release: is_x11.then(load_driver).flatten() }
    }

    /// Loading the driver and setting up X11's keyboard take about as long as each other, so they run side by side.
    /// If any of this fails, making the window meets the same failure and reports it.
    fn load_driver() -> Option<mpsc::SyncSender<()>> {
        let xlib = Xlib::open().ok()?;
        // SAFETY: it is the process's first Xlib call, as it must be.
        unsafe { (xlib.XInitThreads)() };
        // The window needs these first, and would wait for the loader if the driver had it by then.
        Xcursor::open().and(Xlib_xcb::open()).and(XInput2::open()).ok()?;
        x11rb::xcb_ffi::load_libxcb().ok()?;
        xkbcommon_x11_option().and(xkbcommon_option()).and(xkbcommon_compose_option())?;
        let (release, released) = mpsc::sync_channel(0);
        thread::spawn(move || {
            let glx = Glx::open().ok()?;
            // SAFETY: the connection is checked, belongs to this thread alone, and is not used after it is closed.
            unsafe {
                let display = ptr::NonNull::new((xlib.XOpenDisplay)(ptr::null()))?.as_ptr();
                (glx.glXQueryExtensionsString)(display, (xlib.XDefaultScreen)(display));
                released.recv().ok();
                (xlib.XCloseDisplay)(display);
            }
            Some(())
        });
        Some(release)
    }
}
