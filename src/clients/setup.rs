//! Where and how each client registers a hook and an MCP server. The keys are described in
//! `assets/clients.toml`, under `[client.setup]`.

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    pub user: Files,
    pub project: Option<Files>,
    #[serde(default)]
    pub hook: String,
    #[serde(default)]
    pub empty_hook_file: String,
    pub server_key: String,
    pub server: Option<String>,
    #[serde(default)]
    pub prefers_jsonc: bool,
    pub typed_command_hook: Option<String>,
    pub notice_hook: Option<String>,
    #[serde(default)]
    pub hides_environment: bool,
    pub next_step: Option<String>,
    pub project_next_step: Option<String>,
    pub removal_note: Option<String>,
    pub off_setting: Option<OffSetting>,
    pub off_variable: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Files {
    pub hook: String,
    pub server: String,
    pub macos_server: Option<String>,
    pub windows_server: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OffSetting {
    pub key: String,
    pub value: serde_json::Value,
    pub files: Vec<String>,
}
