//! Suggestions for misspelt names.

/// The candidate that `name` is most likely a slip for, if any is close.
pub(crate) fn nearest<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let name = name.to_lowercase();
    let slips = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        // The lengths settle most cases, and keep an enormous name from costing anything.
        let allowed = (candidate.len() + 1) / 3;
        let distance = (name.len().abs_diff(candidate.len()) <= allowed)
            .then(|| strsim::osa_distance(&name, &candidate))
            .filter(|&distance| distance <= allowed);
        let abbreviates = name.len() >= 3 && candidate.starts_with(&name);
        distance.or(abbreviates.then_some(candidate.len()))
    };
    candidates
        .into_iter()
        .filter_map(|candidate| Some((slips(candidate)?, candidate)))
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn suggests_only_what_is_close() {
        let names = ["extent", "stride", "vectorize", "m"];
        assert_eq!(nearest("extnet", names), Some("extent"));
        assert_eq!(nearest("STRIDES", names), Some("stride"));
        assert_eq!(nearest("vec", names), Some("vectorize"));
        assert_eq!(nearest("n", names), None);
        assert_eq!(nearest("colour", names), None);
    }
}
