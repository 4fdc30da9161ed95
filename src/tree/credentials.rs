//! Paths that hold secrets. A link to one is reported and never read, so its content cannot end up
//! on screen, in a report or in the store.

use std::path::Path;

const FOLDERS: &[&str] = &[
    ".ssh",
    ".aws",
    ".gnupg",
    ".kube",
    ".azure",
    ".docker",
    ".password-store",
    ".mozilla",
    ".config/gcloud",
    ".config/gh",
    ".config/op",
    ".config/google-chrome",
    ".config/chromium",
    ".local/share/keyrings",
    "Library/Keychains",
    "Library/Cookies",
    "Application Support/Google/Chrome",
    "Application Support/Firefox",
    "etc/ssh",
    "run/secrets",
];

const FILES: &[&str] = &[
    ".env",
    ".netrc",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".git-credentials",
    ".vault-token",
    ".credentials.json",
    ".claude.json",
    ".codex/auth.json",
    ".gemini/oauth_creds.json",
    ".cargo/credentials.toml",
    "id_rsa",
    "id_ecdsa",
    "id_ed25519",
    "etc/shadow",
    ".bash_history",
    ".zsh_history",
];

pub fn is_store(path: &Path) -> bool {
    let text = crate::sys::names::to_text(path) + "/";
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_env_file = name
        .strip_prefix(".env.")
        .is_some_and(|suffix| !matches!(suffix, "example" | "sample" | "template"));
    // `/proc` has every process's environment.
    path.starts_with("/proc")
        || is_env_file
        || FOLDERS
            .iter()
            .any(|folder| text.contains(&format!("/{folder}/")))
        || FILES.iter().any(|file| path.ends_with(file))
}
