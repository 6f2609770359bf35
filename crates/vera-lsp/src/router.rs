//! The table of request handlers that need only a [`Context`].

use std::collections::HashMap;
use std::sync::Arc;

use crate::context::Context;
use crate::rpc::{self, Outgoing, Request, Result};

pub(crate) type Handler = Arc<dyn Fn(&Context, &Request) -> Result<Outgoing> + Send + Sync>;

#[derive(Default)]
pub(crate) struct Router {
    handlers: HashMap<&'static str, Handler>,
}

impl Router {
    /// Answers requests of type `R` with `handler`, on a thread other than the server's.
    pub(crate) fn on<R: gen_lsp_types::Request + 'static>(
        mut self,
        handler: fn(&Context, R::Params) -> Result<R::Result>,
    ) -> Self {
        let handler = move |context: &Context, request: &Request| {
            let result = handler(context, rpc::params(&request.params)?)?;
            Ok(Outgoing::response(&request.id, Ok(result)))
        };
        self.handlers.insert(R::METHOD.as_str(), Arc::new(handler));
        self
    }

    pub(crate) fn handler(&self, method: &str) -> Option<Handler> {
        self.handlers.get(method).cloned()
    }
}
