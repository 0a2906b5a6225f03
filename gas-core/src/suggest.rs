//! "Did you mean".

/// Longer names get no suggestion, since comparing them is slow.
const LONGEST: usize = 512;

/// The candidate that `typed` most likely stands for: one a few edits away, or else one that
/// it starts or ends (`health` for `Vitals.health`). Ties go to the first in sorted order.
pub fn nearest<'c>(typed: &str, candidates: impl Iterator<Item = &'c str>) -> Option<&'c str> {
    if typed.is_empty() || typed.len() > LONGEST {
        return None;
    }
    let typed = typed.to_ascii_lowercase();
    let reach = (typed.len() / 3).clamp(1, 4);
    let letters = letters(&typed);
    let mut best: Option<(usize, &str)> = None;
    for candidate in candidates {
        let reach_now = best.map_or(reach, |(distance, _)| distance.min(reach));
        // An edit changes the count of at most two letters, which rules out most names cheaply.
        let plausible = candidate.len().abs_diff(typed.len()) <= reach_now
            && letters_apart(letters, candidate) <= 2 * reach_now;
        let distance = plausible
            .then(|| strsim::osa_distance(&typed, &candidate.to_ascii_lowercase()))
            .filter(|&distance| distance <= reach_now)
            .or_else(|| overlaps(&typed, candidate).then_some(reach + 1));
        if let Some(distance) = distance
            && best.is_none_or(|best| (distance, candidate) < best)
        {
            best = Some((distance, candidate));
        }
    }
    best.map(|(_, candidate)| candidate)
}

fn letters(text: &str) -> [i16; 32] {
    let mut counts = [0; 32];
    text.bytes()
        .for_each(|byte| counts[usize::from(byte % 32)] += 1);
    counts
}

fn letters_apart(typed: [i16; 32], candidate: &str) -> usize {
    typed
        .iter()
        .zip(letters(candidate))
        .map(|(a, b)| usize::from(a.abs_diff(b)))
        .sum()
}

fn overlaps(typed: &str, candidate: &str) -> bool {
    let (typed, candidate) = (typed.as_bytes(), candidate.as_bytes());
    let Some(extra) = candidate.len().checked_sub(typed.len()) else {
        return false;
    };
    typed.len() >= 3
        && (candidate[..typed.len()].eq_ignore_ascii_case(typed)
            || candidate[extra..].eq_ignore_ascii_case(typed))
}
