//! The MCP server, for agents whose sandbox cannot reach the store. It cannot approve or reject.

mod output;
mod tools;

use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolResult, Implementation, ServerCapabilities, ServerConfig};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ServerHandler, ServiceExt, tool, tool_handler, tool_router};
use serde_json::Value;

use crate::catalog::Workspace;
use crate::config::Config;
use crate::error::{Code, Result};
use crate::gate::{Client, MAX_PAYLOAD_BYTES};
use crate::report;
use crate::sys::{self, Env};

/// Sent in every conversation, so it is short. The bundled skill says more.
const INSTRUCTIONS: &str = "A person approves each skill before it is installed. To add or change \
    one, search for a like one, check yours, then propose it. A fact belongs in a note instead.";

pub fn serve(env: Env, client: Option<Client>) -> Result<()> {
    let failed = |cause: &dyn std::fmt::Display| {
        Code::Io.because(format!("the MCP server stopped: {cause}"))
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build();
    runtime.map_err(|cause| failed(&cause))?.block_on(async {
        let output = output::Escaping::new(tokio::io::stdout());
        let transport = AsyncRwTransport::new_server(tokio::io::stdin(), output)
            .with_max_line_length(MAX_PAYLOAD_BYTES);
        let running = Server { env, client }.serve(transport).await;
        let ended = running.map_err(|cause| failed(&cause))?.waiting().await;
        ended.map(drop).map_err(|cause| failed(&cause))
    })
}

#[derive(Clone)]
struct Server {
    env: Env,
    client: Option<Client>,
}

impl Server {
    /// The config is read for each call, since a server outlives edits to it.
    fn answer(&self, tool: impl FnOnce(&Workspace) -> Result<Value>) -> CallToolResult {
        let work = || tool(&Workspace::new(self.env.clone(), Config::load(&self.env)?)?);
        match sys::panic::contain(work)
            .unwrap_or_else(|| Err(Code::Io.because("skillvet has a bug")))
        {
            Ok(result) => CallToolResult::structured(result),
            Err(error) => CallToolResult::structured_error(report::json::error(&error)),
        }
    }
}

#[tool_router]
impl Server {
    /// List the installed skills, with their review status.
    #[tool(annotations(read_only_hint = true))]
    fn list_skills(&self) -> CallToolResult {
        self.answer(tools::list)
    }

    /// Find installed skills by words in their name, description or files.
    #[tool(annotations(read_only_hint = true))]
    fn search_skills(&self, Parameters(search): Parameters<tools::Search>) -> CallToolResult {
        self.answer(|workspace| tools::search(workspace, &search))
    }

    /// Check a draft skill for faults and risks. Give `files` or `path`.
    #[tool(annotations(read_only_hint = true))]
    fn check_skill(&self, Parameters(draft): Parameters<tools::Skill>) -> CallToolResult {
        self.answer(|workspace| tools::check(workspace, &draft))
    }

    /// Queue a new or changed skill, whole, for a person to review. Installs nothing.
    #[tool(annotations(destructive_hint = false, idempotent_hint = true))]
    fn propose_skill(&self, Parameters(proposal): Parameters<tools::Proposal>) -> CallToolResult {
        self.answer(|workspace| tools::propose(workspace, self.client, &proposal))
    }

    /// Read what became of a proposal, with the reviewer's reason and comments.
    #[tool(annotations(read_only_hint = true))]
    fn proposal_outcome(&self, Parameters(asked): Parameters<tools::ProposalId>) -> CallToolResult {
        self.answer(|workspace| tools::outcome(workspace, &asked))
    }
}

#[tool_handler]
impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("skillvet", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }
}
