//! Takes a call from its arguments to its answer, and stops it if the client cancels it.

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;
use tokio::sync::Mutex;
use vera_ide::{Cancelled, Interrupter};

use crate::WriteFile;
use crate::error::ToolError;
use crate::project::Project;
use crate::tools::{self, Answer, Call, Job};

const INSTRUCTIONS: &str = "\
These tools check and prove the Vera project in one folder, and see each change on disk. Run `verify` \
after an edit, and mend the code rather than the contract. `apply_edit` writes only what keeps the \
proofs. `@T.n` is the binding of type T that is n from the newest, and each `let` or pattern of that \
type moves the older ones up by one.";

pub(crate) struct Server {
    project: Mutex<Project>,
    write: WriteFile,
}

impl Server {
    pub(crate) fn new(project: Project, write: WriteFile) -> Self {
        Self { project: Mutex::new(project), write }
    }

    async fn answer(
        &self,
        start: tools::Start,
        arguments: Value,
        context: &RequestContext<RoleServer>,
    ) -> Result<String, ToolError> {
        let turn = context.ct.run_until_cancelled(self.project.lock()).await;
        let mut project = turn.ok_or_else(Cancelled::new)?;
        project.reclaim();
        project.host.collect_garbage();
        let job: Job = start(arguments, &mut project)?;
        project.refresh();

        let interrupter = Interrupter::default();
        let (snapshot, folder) = (project.host.snapshot(), project.folder.clone());
        let call = Call { snapshot, folder, interrupter: interrupter.clone() };
        let mut running = tokio::task::spawn_blocking(move || job(&call));
        let Some(finished) = context.ct.run_until_cancelled(&mut running).await else {
            interrupter.interrupt();
            project.host.stop_proofs();
            _ = running.await;
            return Err(Cancelled::new().into());
        };

        let Answer { json, edit } = finished??;
        if let Some(edit) = edit {
            if context.ct.is_cancelled() {
                return Err(Cancelled::new().into());
            }
            if project.refresh() {
                return Err(ToolError::Changed);
            }
            (self.write)(&edit.path, edit.old.as_deref(), &edit.new).map_err(ToolError::Write)?;
        }
        Ok(json)
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("vera", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::ALL.iter().map(|it| (it.describe)()).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = tools::ALL.iter().find(|tool| tool.name == request.name) else {
            return Err(ErrorData::invalid_params(
                format!("there is no tool `{}`", request.name),
                None,
            ));
        };
        tracing::debug!(tool = tool.name, "call");
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        let result = match self.answer(tool.start, arguments, &context).await {
            Ok(json) => CallToolResult::success(vec![ContentBlock::text(json)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
        };
        Ok(result.into())
    }
}
