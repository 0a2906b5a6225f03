use crate::{arena, printed};

#[test]
fn the_fight_over_udp_shows_each_feature_and_converges() {
    let account = printed(arena("").output().unwrap());
    for topic in [
        "confirmed",
        "rolled back",
        "rep-notify",
        "fast-array add",
        "fast-array remove",
        "Converged",
    ] {
        assert!(account.contains(topic), "no `{topic}` in:\n{account}");
    }
}
