//! The places where a file can keep text that an agent reads and a person does not see.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HiddenIn {
    Comment,
    Element,
    AltText,
    LinkTitle,
    LinkDefinition,
    FenceLabel,
    /// Any other source that the Markdown parser passes over.
    SkippedText,
    FrontmatterComment,
    OfficeDocument,
    BinaryFile,
    EncodedText,
    InvisibleCharacters,
}

impl HiddenIn {
    /// Written to follow the word "hidden".
    pub fn name(self) -> &'static str {
        match self {
            HiddenIn::Comment => "comment",
            HiddenIn::Element => "element",
            HiddenIn::AltText => "alt text",
            HiddenIn::LinkTitle => "link title",
            HiddenIn::LinkDefinition => "link definition",
            HiddenIn::FenceLabel => "fence label",
            HiddenIn::SkippedText => "text",
            HiddenIn::FrontmatterComment => "frontmatter comment",
            HiddenIn::OfficeDocument => "document text",
            HiddenIn::BinaryFile => "text in a binary file",
            HiddenIn::EncodedText => "encoded text",
            HiddenIn::InvisibleCharacters => "invisible characters",
        }
    }
}
