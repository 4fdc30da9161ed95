//! One labelled line above a diff, such as "Files  +3 −1 in SKILL.md".

/// How much attention a piece of text asks for. The TUI and the reports each give it a colour.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Quiet,
    Notice,
    Alarm,
}

#[derive(Debug, Clone)]
pub struct Fact {
    pub label: &'static str,
    pub text: String,
    pub tone: Tone,
    /// Whether the dialog that approves the change says it again.
    pub is_warning: bool,
}

impl Fact {
    pub fn new(label: &'static str, text: impl Into<String>, tone: Tone) -> Fact {
        Fact {
            label,
            text: text.into(),
            tone,
            is_warning: false,
        }
    }

    pub fn warning(label: &'static str, text: String) -> Fact {
        Fact {
            is_warning: true,
            ..Fact::new(label, text, Tone::Alarm)
        }
    }
}
