//! One line of `doctor`'s report.

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    Warn,
    Fail,
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub subject: String,
    pub status: Health,
    pub message: String,
    pub remedy: Option<String>,
}

impl Health {
    pub(super) fn check(self, subject: &str, message: impl Into<String>) -> Check {
        Check {
            subject: subject.into(),
            status: self,
            message: message.into(),
            remedy: None,
        }
    }
}

impl Check {
    pub(super) fn with_remedy(self, remedy: impl Into<String>) -> Check {
        let remedy = Some(remedy.into());
        Check { remedy, ..self }
    }
}
