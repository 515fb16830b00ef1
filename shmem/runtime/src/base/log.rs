//! `SHMEM_DEBUG`: each `tracing` event as one line on standard error.

use std::fmt::{Debug, Write};

use tracing::field::Field;
use tracing::{Event, Metadata, Subscriber, span};

use super::fatal;

/// Starts logging, unless a Rust program has a subscriber of its own, which then gets the events.
pub fn start() {
    let _ = tracing::subscriber::set_global_default(Lines);
}

struct Lines;

impl Subscriber for Lines {
    fn event(&self, event: &Event<'_>) {
        let mut text = String::from("debug:");
        event.record(&mut |field: &Field, value: &dyn Debug| {
            let _ = match field.name() {
                "message" => write!(text, " {value:?}"),
                name => write!(text, " {name}={value:?}"),
            };
        });
        fatal::print(fatal::line(text));
    }

    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event()
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}
