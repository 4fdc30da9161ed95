//! What a client does to its listing of skills when that is over its limit.

use crate::clients::listing_limit::Formula;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Overflow {
    /// To this many characters.
    Cut(usize),
    NameOnly,
    LeftOut,
}

impl Overflow {
    pub fn name(self) -> &'static str {
        match self {
            Overflow::Cut(_) => "cut",
            Overflow::NameOnly => "name-only",
            Overflow::LeftOut => "left-out",
        }
    }

    pub fn phrase(self) -> String {
        match self {
            Overflow::Cut(chars) => format!("description cut to {chars}"),
            Overflow::NameOnly => "description dropped".into(),
            Overflow::LeftOut => "left out".into(),
        }
    }
}

/// One item's characters in a listing.
pub struct Size {
    pub bare: usize,
    pub description: usize,
}

/// What happens to each item, given in the order in which the client favours them.
pub fn of(formula: Formula, room: usize, sizes: &[Size]) -> Vec<Option<Overflow>> {
    let bare: usize = sizes.iter().map(|size| size.bare).sum();
    let mut left = room.saturating_sub(bare);
    let mut take = |chars: usize| left.checked_sub(chars).map(|rest| left = rest).is_some();
    match formula {
        Formula::Claude => sizes
            .iter()
            .map(|size| (!take(size.description)).then_some(Overflow::NameOnly))
            .collect(),
        Formula::Codex if bare > room => {
            let mut used = 0;
            let fate = |size: &Size| {
                used += size.bare;
                match used > room {
                    true => Some(Overflow::LeftOut),
                    false => (size.description > 0).then_some(Overflow::NameOnly),
                }
            };
            sizes.iter().map(fate).collect()
        }
        Formula::Codex => {
            let fits = |length: &usize| {
                sizes
                    .iter()
                    .map(|size| size.description.min(*length))
                    .sum::<usize>()
                    <= room - bare
            };
            let longest = sizes
                .iter()
                .map(|size| size.description)
                .max()
                .unwrap_or_default();
            let length = Vec::from_iter(1..=longest).partition_point(fits);
            sizes
                .iter()
                .map(|size| (size.description > length).then_some(Overflow::Cut(length)))
                .collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Overflow::*;
    use super::*;

    #[test]
    fn each_client_fits_its_listing_in_its_own_way() {
        let sizes = [50, 80, 20].map(|description| Size {
            bare: 10,
            description,
        });
        assert_eq!(of(Formula::Claude, 180, &sizes), [None; 3]);
        assert_eq!(
            of(Formula::Claude, 100, &sizes),
            [None, Some(NameOnly), None]
        );
        assert_eq!(of(Formula::Codex, 180, &sizes), [None; 3]);
        assert_eq!(
            of(Formula::Codex, 130, &sizes),
            [Some(Cut(40)), Some(Cut(40)), None]
        );
        assert_eq!(
            of(Formula::Codex, 25, &sizes),
            [Some(NameOnly), Some(NameOnly), Some(LeftOut)]
        );
    }
}
