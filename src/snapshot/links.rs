//! Following a path through links without leaving the skill.

/// The path inside the skill that `path` ends at, or `None` if any step leaves it or it loops.
/// `target_of` gives the target of a path that is a link.
pub fn resolve(path: &str, target_of: impl Fn(&str) -> Option<String>) -> Option<String> {
    let mut reached: Vec<String> = Vec::new();
    let mut ahead: Vec<String> = path.rsplit('/').map(String::from).collect();
    let mut hops = 0;
    while let Some(step) = ahead.pop() {
        match step.as_str() {
            "" | "." => {}
            ".." => drop(reached.pop()?),
            _ => {
                reached.push(step);
                let Some(target) = target_of(&reached.join("/")) else {
                    continue;
                };
                hops += 1;
                if hops > crate::sys::fs::MAX_LINKS || target.starts_with('/') {
                    return None;
                }
                reached.pop();
                ahead.extend(target.rsplit('/').map(String::from));
            }
        }
    }
    Some(reached.join("/"))
}

#[cfg(test)]
mod tests {
    use super::resolve;

    #[test]
    fn a_path_is_followed_step_by_step() {
        let links = [
            ("docs", "refs/v2"),
            ("out", "../other"),
            ("loop", "loop"),
            ("etc", "/etc"),
        ];
        let target_of = |path: &str| links.iter().find(|l| l.0 == path).map(|l| l.1.to_string());
        assert_eq!(
            resolve("docs/a.md", target_of).as_deref(),
            Some("refs/v2/a.md")
        );
        assert_eq!(
            resolve("docs/../b.md", target_of).as_deref(),
            Some("refs/b.md")
        );
        for leaving in ["out/../a.md", "loop", "etc/hosts", "../a"] {
            assert_eq!(resolve(leaving, target_of), None, "{leaving}");
        }
    }
}
