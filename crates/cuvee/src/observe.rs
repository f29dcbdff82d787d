//! Tells `tracing` and NVTX tools about the slow things that cuvee does on its own.
//!
//! Without their features this compiles to nothing. With them, a description is made only when
//! someone listens.

#[derive(Clone, Copy)]
pub(crate) enum Topic {
    Load,
    #[cfg(feature = "compile")]
    Compile,
    Wait,
}

/// Reports what took place from its making until its drop.
#[must_use]
pub(crate) struct Span {
    #[cfg(feature = "nvtx")]
    _range: Option<crate::interop::nvtx::Range>,
    #[cfg(feature = "tracing")]
    _event: Option<events::Timed>,
}

#[inline]
#[allow(unused_variables)]
pub(crate) fn span(topic: Topic, describe: impl Fn() -> String) -> Span {
    Span {
        #[cfg(feature = "nvtx")]
        _range: crate::interop::nvtx::is_attached()
            .then(|| crate::interop::nvtx::range(format_args!("cuvee: {}", describe()))),
        #[cfg(feature = "tracing")]
        _event: events::is_enabled(topic).then(|| events::Timed::start(topic, describe())),
    }
}

#[inline]
#[allow(unused_variables)]
pub(crate) fn moment(topic: Topic, describe: impl Fn() -> String) {
    #[cfg(feature = "nvtx")]
    if crate::interop::nvtx::is_attached() {
        crate::interop::nvtx::mark(format_args!("cuvee: {}", describe()));
    }
    #[cfg(feature = "tracing")]
    if events::is_enabled(topic) {
        events::emit(topic, &describe(), None);
    }
}

#[cfg(feature = "tracing")]
mod events {
    use super::Topic;
    use std::time::{Duration, Instant};
    use tracing::Level;

    /// A target and a level have to be constants.
    macro_rules! for_topic {
        ($topic:expr, $macro:ident!($($rest:tt)*)) => {
            match $topic {
                Topic::Load => tracing::$macro!(target: "cuvee::load", Level::DEBUG $($rest)*),
                #[cfg(feature = "compile")]
                Topic::Compile => tracing::$macro!(target: "cuvee::compile", Level::DEBUG $($rest)*),
                Topic::Wait => tracing::$macro!(target: "cuvee::wait", Level::TRACE $($rest)*),
            }
        };
    }

    #[inline]
    pub fn is_enabled(topic: Topic) -> bool {
        for_topic!(topic, event_enabled!())
    }

    pub fn emit(topic: Topic, what: &str, elapsed: Option<Duration>) {
        let elapsed = elapsed.map(tracing::field::debug);
        for_topic!(topic, event!(, elapsed, "{what}"));
    }

    /// Emits its event when it drops.
    pub struct Timed(Topic, String, Instant);

    impl Timed {
        pub fn start(topic: Topic, what: String) -> Self {
            Self(topic, what, Instant::now())
        }
    }

    impl Drop for Timed {
        fn drop(&mut self) {
            emit(self.0, &self.1, Some(self.2.elapsed()));
        }
    }
}
