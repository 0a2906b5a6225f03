//! The game's engine, borrowed for the length of a call.

use std::any::Any;

use crate::error::Error;

/// A question or an order from ability code to the engine: a trace, an overlap, a push.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a request to the engine",
    note = "write `impl Request for {Self} {{ const NAME: &str = \"..\"; type Answer = ..; }}`"
)]
pub trait Request: 'static {
    /// The name in the error when no host answers.
    const NAME: &'static str;
    /// What the engine replies.
    type Answer: 'static;
}

/// The game's side of [`Request`]s. Lend one with [`World::with`](crate::World::with).
/// `()` is the host that answers nothing.
pub trait Host {
    /// Answers the request, if it is one that this host knows, by calling [`Ask::on`].
    fn answer(&mut self, ask: &mut Ask<'_>);
}

impl Host for () {
    fn answer(&mut self, _: &mut Ask<'_>) {}
}

impl<H: Host + ?Sized> Host for &mut H {
    fn answer(&mut self, ask: &mut Ask<'_>) {
        (**self).answer(ask);
    }
}

/// A request of some type, on its way to a [`Host`].
pub struct Ask<'a> {
    exchange: &'a mut dyn Any,
}

struct Exchange<R: Request> {
    request: Option<R>,
    answer: Option<R::Answer>,
}

impl Ask<'_> {
    /// Answers with `reply` if the request is an `R` and is still open.
    pub fn on<R: Request>(&mut self, reply: impl FnOnce(R) -> R::Answer) -> &mut Self {
        self.try_on(|request: R| Some(reply(request)))
    }

    /// Like [`on`](Self::on), for a reply that can fail. With `None` the request is unanswered.
    pub fn try_on<R: Request>(&mut self, reply: impl FnOnce(R) -> Option<R::Answer>) -> &mut Self {
        if let Some(exchange) = self.exchange.downcast_mut::<Exchange<R>>()
            && let Some(request) = exchange.request.take()
        {
            exchange.answer = reply(request);
        }
        self
    }
}

pub(crate) fn ask<R: Request>(host: &mut dyn Host, request: R) -> Result<R::Answer, Error> {
    let mut exchange = Exchange {
        request: Some(request),
        answer: None,
    };
    host.answer(&mut Ask {
        exchange: &mut exchange,
    });
    exchange
        .answer
        .ok_or(Error::Unanswered { request: R::NAME })
}
