//! One labelled line above a diff, such as "Files  +3 −1 in SKILL.md".

/// How much attention a piece of text asks for. The TUI and the reports each give it a colour.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Quiet,
    Notice,
    Alarm,
}

/// The label of a fact that is also drawn under its line.
pub const COMMENT: &str = "Comment";

/// A file of an item, and a line in it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    pub file: String,
    pub line: Option<usize>,
}

impl Place {
    pub fn new(file: &str, line: Option<usize>) -> Place {
        let file = file.into();
        Place { file, line }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.line {
            Some(line) => write!(out, "{}:{line}", self.file),
            None => out.write_str(&self.file),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Fact {
    pub label: &'static str,
    pub text: String,
    pub tone: Tone,
    /// Whether the dialog that approves the change says it again.
    pub is_warning: bool,
    /// Where the reader can see it for themselves.
    pub place: Option<Place>,
    /// The index of the finding that it states.
    pub finding: Option<usize>,
}

impl Fact {
    pub fn new(label: &'static str, text: impl Into<String>, tone: Tone) -> Fact {
        Fact {
            label,
            text: text.into(),
            tone,
            is_warning: false,
            place: None,
            finding: None,
        }
    }

    pub fn at(self, place: Place) -> Fact {
        let place = Some(place);
        Fact { place, ..self }
    }

    pub fn warning(label: &'static str, text: String) -> Fact {
        Fact {
            is_warning: true,
            ..Fact::new(label, text, Tone::Alarm)
        }
    }
}
