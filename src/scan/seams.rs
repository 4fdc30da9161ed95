//! Two normal forms of one text differ only where one of them dropped a few bytes. Whoever has
//! searched the one need search the other only around those places.

/// The longest filler, with a space.
const MAX_DROPPED: usize = 6;
/// The two are taken to be in step again once this many bytes agree.
const IN_STEP: usize = 4;

fn common_length(one: &[u8], other: &[u8]) -> usize {
    let chunks = one.chunks_exact(16).zip(other.chunks_exact(16));
    let whole = 16 * chunks.take_while(|(one, other)| one == other).count();
    let rest = one[whole..].iter().zip(&other[whole..]);
    whole + rest.take_while(|(one, other)| one == other).count()
}

/// How many bytes to skip in each.
fn dropped(one: &[u8], other: &[u8]) -> Option<(usize, usize)> {
    let agree = |&(in_one, in_other): &(usize, usize)| {
        let next = one.get(in_one..in_one + IN_STEP);
        next.is_some() && next == other.get(in_other..in_other + IN_STEP)
    };
    let either_side = |count| [(count, 0), (0, count)];
    (1..=MAX_DROPPED).flat_map(either_side).find(agree)
}

/// Parts of `new` that hold each stretch of up to `reach` bytes which `known` lacks.
pub fn seams<'a>(known: &str, new: &'a str, reach: usize) -> Vec<&'a str> {
    let mut seams = Vec::new();
    let (mut rest, mut at) = (known.as_bytes(), 0);
    loop {
        let common = common_length(rest, &new.as_bytes()[at..]);
        (rest, at) = (&rest[common..], at + common);
        if at == new.len() && rest.is_empty() {
            return seams;
        }
        let start = new.floor_char_boundary(at.saturating_sub(reach));
        let Some((in_known, in_new)) = dropped(rest, &new.as_bytes()[at..]) else {
            seams.push(&new[start..]);
            return seams;
        };
        (rest, at) = (&rest[in_known..], at + in_new);
        seams.push(&new[start..new.ceil_char_boundary(at + reach)]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_surroundings_of_a_difference_are_kept() {
        let known = "one two # three four five six";
        assert_eq!(seams(known, &known.replace("# ", ""), 4), ["two thre"]);
        assert_eq!(seams(known, known, 4), [""; 0]);
    }

    proptest::proptest! {
        #[test]
        fn no_short_stretch_is_lost(text in "[abé#* ]{0,80}") {
            let (known, new) = (text.replace('*', ""), text.replace("# ", ""));
            let mut searched = seams(&known, &new, 5);
            searched.push(&known);
            for stretch in new.as_bytes().windows(5) {
                let has_it = |part: &&str| memchr::memmem::find(part.as_bytes(), stretch).is_some();
                proptest::prop_assert!(searched.iter().any(has_it));
            }
        }
    }
}
