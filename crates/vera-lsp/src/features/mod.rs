//! The editor features that only read: each is a capability and a handler.

use gen_lsp_types as lsp;

use crate::client::Client;
use crate::router::Router;

pub(crate) fn advertise(_capabilities: &mut lsp::ServerCapabilities, _client: &Client) {}

/// As in `router.on::<lsp::HoverRequest>(hover)`.
pub(crate) fn route(_router: &mut Router) {}
