//! The MCP server: the handshake, tools, and permission requests.

use std::borrow::Cow;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, CustomNotification, Implementation,
    ListToolsResult, MetaObject, PaginatedRequestParams, ProtocolVersion, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::{oneshot, watch};

use super::files::FileRule;
use super::uplink::{Call, Command};
use crate::config::{Config, SourceConfig};
use crate::dialect::Dialect;
use crate::wire::{JsonObject, ToolInfo, ToolOutput};
use crate::{instructions, text, tools};

/// Clients lose events that are sent just after the handshake.
const SETTLE: Duration = Duration::from_millis(250);
/// Later versions have no channels.
const NEWEST_PROTOCOL: ProtocolVersion = ProtocolVersion::V_2025_11_25;
/// How long the first list waits for guests' tools. After that they come as a change.
const TOOLS_WAIT: Duration = Duration::from_millis(250);

pub struct Server {
    dialect: Dialect,
    config: Config,
    /// Its hub has the sources, and so may have approvers.
    is_remote: bool,
    files: FileRule,
    commands: UnboundedSender<Command>,
    more_tools: watch::Receiver<Option<Vec<ToolInfo>>>,
}

impl Server {
    pub fn new(
        dialect: Dialect,
        config: Option<Config>,
        is_remote: bool,
        files: FileRule,
        commands: UnboundedSender<Command>,
        more_tools: watch::Receiver<Option<Vec<ToolInfo>>>,
    ) -> Self {
        Self { dialect, config: config.unwrap_or_default(), is_remote, files, commands, more_tools }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let relays = self.is_remote || self.config.sources.values().any(SourceConfig::can_have_approvers);
        let offered = [""].into_iter().chain(relays.then_some("/permission"));
        let mut capabilities = ServerCapabilities::builder().enable_tools().enable_tool_list_changed().build();
        capabilities.experimental =
            Some(offered.map(|name| (self.dialect.capability(name), JsonObject::new())).collect());
        ServerConfig::new(capabilities)
            .with_protocol_version(NEWEST_PROTOCOL)
            .with_server_info(Implementation::new("sluice", crate::VERSION))
            .with_instructions(instructions::with(&self.config.instructions))
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        ProtocolVersion::known_up_to(&NEWEST_PROTOCOL).into()
    }

    async fn on_initialized(&self, _: NotificationContext<RoleServer>) {
        let commands = self.commands.clone();
        tokio::spawn(async move {
            tokio::time::sleep(SETTLE).await;
            let _ = commands.send(Command::Listen);
        });
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let _ = tokio::time::timeout(TOOLS_WAIT, self.more_tools.clone().wait_for(Option::is_some)).await;
        let more = self.more_tools.borrow().clone().unwrap_or_default();
        let listed = tools::always_listed().into_iter().chain(more).map(|tool| {
            // Otherwise it is hidden behind a search, and a model woken by an event cannot find it.
            let always_load = JsonObject::from_iter([("anthropic/alwaysLoad".into(), true.into())]);
            Tool::new(tool.name, tool.description, tool.schema).with_meta(MetaObject(always_load))
        });
        Ok(ListToolsResult::with_all_items(listed.collect()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (name, arguments) = (String::from(call.name), call.arguments.unwrap_or_default());
        let named_files = arguments.get("files").filter(|_| name == tools::REPLY);
        let output = match self.files.read(named_files).await {
            Ok(files) => {
                let (done, output) = oneshot::channel();
                let _ = self.commands.send(Command::Call(Call { name, arguments, files, done }));
                output.await.map_err(|_| ErrorData::internal_error("Sluice is stopping", None))?
            }
            Err(error) => ToolOutput::error(format!("not sent: {error:#}")),
        };
        let content = vec![ContentBlock::text(output.text)];
        Ok(if output.is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }.into())
    }

    async fn on_custom_notification(&self, notification: CustomNotification, _: NotificationContext<RoleServer>) {
        if notification.method != self.dialect.notification("/permission_request") {
            return;
        }
        match serde_json::from_value(notification.params.unwrap_or_default()) {
            Ok(request) => drop(self.commands.send(Command::Prompt(request))),
            Err(error) => text::warn(&format!("cannot relay a permission request: {error}")),
        }
    }
}
