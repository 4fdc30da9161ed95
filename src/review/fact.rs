//! One labelled line above a diff, such as "Files  +3 −1 in SKILL.md".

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
}
