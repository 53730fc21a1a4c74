//! Who gets in.

mod body_limit;
mod caller;
mod guard;
mod keys;
mod origin;
mod signing;
mod tokens;

pub use body_limit::{check_values, decode};
pub use caller::Caller;
pub use guard::guard;
pub use keys::Keys;
pub use signing::TOKEN_SECONDS;
pub use tokens::{access_token, require_key, routes};
