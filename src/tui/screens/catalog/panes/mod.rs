//! A file for each of the catalog's panes.

pub mod body;
pub mod capabilities;
pub mod checks;
pub mod findings;
pub mod frontmatter;
pub mod resources;
pub mod skills;
