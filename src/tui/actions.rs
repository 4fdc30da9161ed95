//! One table of actions, which feeds the keys, the hints, the help and `docs/keys.md`.

use super::widgets::Motion;

macro_rules! actions {
    ($($group:literal { $($action:ident $name:literal $keys:literal $help:literal,)+ })+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Action { $($($action,)+)+ }

        pub const TABLE: &[Definition] = &[$($(
            Definition { action: Action::$action, group: $group, name: $name, keys: $keys, help: $help },
        )+)+];
    };
}

pub struct Definition {
    pub action: Action,
    pub group: &'static str,
    /// What `[keys]` in the config calls it.
    pub name: &'static str,
    /// The default keys, with spaces between them.
    pub keys: &'static str,
    pub help: &'static str,
}

actions! {
    "Move" {
        Down "down" "j down" "Next row",
        Up "up" "k up" "Previous row",
        PageDown "page-down" "pgdn ctrl-d ctrl-f" "Page down; from the queue's list, in the diff",
        PageUp "page-up" "pgup ctrl-u ctrl-b" "Page up",
        Top "top" "g home" "First row",
        Bottom "bottom" "G end" "Last row",
        NextPane "next-pane" "tab l right" "Next pane",
        PreviousPane "previous-pane" "shift-tab h left" "Previous pane",
        Open "open" "enter" "Open a file, go to a row's line, unfold a row",
        Back "back" "esc" "Go back; clear a search, a filter or the marks",
        Overview "overview" "0" "The overview of a first run",
        Catalog "catalog" "1" "The catalog",
        Queue "queue" "2" "The queue",
        Budget "budget" "3" "The budget",
        History "history" "4" "The history",
    }
    "Look" {
        Find "find" "/" "Filter the list, or search the file or diff",
        FindEverywhere "find-everywhere" "F" "Search the text of every skill",
        NextMatch "next-match" "n" "Next match; with no search, the next thing to read",
        PreviousMatch "previous-match" "N" "Previous match, or thing to read",
        Sort "sort" "s" "Sort by name, severity, status, last change or cost",
        Zoom "zoom" "z" "Zoom the pane to the whole screen",
        ToggleView "toggle-view" "v" "Raw or rendered; in a diff, side by side or unified",
        LineNumbers "line-numbers" "#" "Line numbers",
        Diff "diff" "d" "Review the selected skill's change",
        SkillHistory "skill-history" "H" "The selected skill's history",
        Checks "checks" "c" "The checklist, and what each client does with the skill",
        Try "try" "T" "Try a request, and see which skill it would choose",
        Explain "explain" "x" "Explain the finding's rule",
        Opinion "opinion" "O" "Ask the local model for a second opinion",
        Notes "notes" "!" "Where skillvet looked, and what it passed over",
        Theme "theme" "t" "Dark or light colours",
    }
    "In a diff" {
        NextFile "next-file" "]" "Next file; in the budget, next client",
        PreviousFile "previous-file" "[" "Previous file or client",
        NextHunk "next-hunk" "}" "Next hunk",
        PreviousHunk "previous-hunk" "{" "Previous hunk",
        Expand "expand" "+" "Show or fold the whole file, a plugin's parts or a finding's repeats",
        Compare "compare" "=" "Show a later round whole, or a new skill against its nearest trusted one",
        Comment "comment" "C" "Comment on the line, the selected lines or the file",
        Select "select" "V" "Select lines to comment on, starting here",
        Pick "pick" "space" "Leave a hunk or file out; in a list, mark the row",
        PickAll "pick-all" "*" "Mark every item in the queue",
    }
    "Decide" {
        Approve "approve" "a" "Approve the item, or the marked ones",
        Reject "reject" "r" "Reject the item, or the marked ones",
        Revise "revise" "W" "Send the proposal back; for an item on disk, copy your comments",
        ApproveInto "approve-into" "i" "Approve a new skill into another root",
        SaveNote "save-note" "m" "Turn the skill into a note",
        Edit "edit" "e" "Edit in your editor",
        Baseline "baseline" "b" "Trust the new skills in view as found",
        Adopt "adopt" "B" "Adopt new skills that are trusted at another path",
        AdoptLock "adopt-lock" "L" "Adopt what the repository's lock has approved",
        Accept "accept" "A" "Accept the finding",
        MarkState "mark-state" "S" "Mark the file or its folder as state, or unmark it",
        Undo "undo" "u" "Undo the last decision; in the history, the selected one",
        Restore "restore" "R" "Restore the version selected in the history",
    }
    "Write and curate" {
        Update "update" "U" "Fetch newer versions from the items' origins, and queue them",
        Fix "fix" "f" "Repair what is mechanical",
        Pair "pair" "E" "Open the skill for editing with an agent, or end that",
        ToggleEnabled "disable" "o" "Turn the skill or the marked ones off, or on again",
        PickUnused "pick-unused" "X" "In the budget, mark the skills that were never used",
        Move "move" "M" "Move it between the user's and the project's root",
        SaveRole "save-role" "P" "Save the skills marked in the budget as a role",
        ApplyRole "role" "p" "Apply a role, or switch it off",
    }
    "General" {
        Help "help" "?" "This help",
        Demo "demo" "D" "Open the demo, when there are no skills",
        Quit "quit" "q" "Quit",
    }
}

impl Action {
    pub fn motion(self) -> Option<Motion> {
        Some(match self {
            Action::Down => Motion::By(1),
            Action::Up => Motion::By(-1),
            Action::PageDown => Motion::Pages(1),
            Action::PageUp => Motion::Pages(-1),
            Action::Top => Motion::Top,
            Action::Bottom => Motion::Bottom,
            _ => return None,
        })
    }
}
