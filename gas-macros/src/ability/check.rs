use syn::{Data, Expr};

use super::Ability;
use super::parse::STATE;
use crate::errors::{Errors, text};
use crate::options::Options;

pub(super) fn ability(ability: &Ability<'_>, errors: &mut Errors) {
    check_state(ability, errors);
    check_repeats(ability, errors);
    check_requirements(ability, errors);
    check_cooldown(ability, errors);
    check_lifetime(ability, errors);
    check_network(ability, errors);
    check_replicated(ability, errors);
}

impl Ability<'_> {
    fn policy(&self, option: &str) -> Option<&'static str> {
        self.policies
            .iter()
            .find(|(policy, _)| policy.option == option)
            .map(|(_, word)| *word)
    }

    fn tags(&self, option: &str) -> impl Iterator<Item = &Expr> {
        self.tag_lists
            .iter()
            .filter(move |(name, _)| name == option)
            .flat_map(|(_, tags)| tags)
    }

    /// Reports `option`, if it is given.
    fn refuse(&self, option: &str, message: &str, errors: &mut Errors) {
        if let Some(option) = self.options.first(option) {
            errors.at(option, message);
        }
    }
}

fn check_state(ability: &Ability<'_>, errors: &mut Errors) {
    let input = ability.input;
    if !input.generics.params.is_empty() {
        let message =
            "an ability cannot be generic, because it is known by one name; remove the parameters";
        errors.at(&input.generics, message);
    }
    let (fields, variants): (Vec<_>, Vec<_>) = match &input.data {
        Data::Struct(data) => (data.fields.iter().collect(), Vec::new()),
        Data::Enum(data) => (
            data.variants
                .iter()
                .flat_map(|variant| &variant.fields)
                .collect(),
            data.variants.iter().collect(),
        ),
        Data::Union(data) => {
            return errors.at(
                data.union_token,
                "a union cannot be saved; make the ability a struct or an enum",
            );
        }
    };
    for attrs in fields
        .iter()
        .filter(|_| !variants.is_empty())
        .map(|field| &field.attrs)
        .chain(variants.iter().map(|variant| &variant.attrs))
    {
        Options::new(attrs, &STATE, errors);
    }
    if ability.policy("instancing") == Some("stateless") {
        let message = |part| {
            format!(
                "a `stateless` ability keeps nothing between steps; remove its {part}, or use `instancing = per_actor`"
            )
        };
        if let Some(field) = fields.first() {
            errors.at(field, message("fields"));
        } else if let Some(variant) = variants.get(1) {
            errors.at(variant, message("other variants"));
        }
    }
}

fn check_repeats(ability: &Ability<'_>, errors: &mut Errors) {
    let mut seen = Vec::new();
    let tags = ability
        .tag_lists
        .iter()
        .flat_map(|(option, tags)| tags.iter().map(move |tag| (option, tag)));
    let triggers = ability
        .triggers
        .iter()
        .filter_map(|(option, tag)| Some((option, tag.as_ref()?)));
    let costs = ability
        .costs
        .iter()
        .map(|cost| (&cost.option, &cost.attribute));
    for (option, item) in tags.chain(triggers).chain(costs) {
        let entry = (option, text(item));
        if seen.contains(&entry) {
            errors.at(
                item,
                format!("`{}` is in `{option}` twice; remove one", entry.1),
            );
        }
        seen.push(entry);
    }
}

fn check_requirements(ability: &Ability<'_>, errors: &mut Errors) {
    for side in ["", "source_", "target_"] {
        let (requires, blocked_by) = (format!("{side}requires"), format!("{side}blocked_by"));
        for blocked in ability.tags(&blocked_by) {
            let tag = text(blocked);
            if ability
                .tags(&requires)
                .any(|required| text(required) == tag)
            {
                let clash = format!("`{tag}` is in both `{requires}` and `{blocked_by}`");
                errors.at(
                    blocked,
                    format!("{clash}, so the ability could never activate; remove one"),
                );
            }
        }
    }
}

fn check_cooldown(ability: &Ability<'_>, errors: &mut Errors) {
    if ability.options.mentions("cooldown") {
        return;
    }
    for (option, role) in [
        ("charges", "come back one for each `cooldown`"),
        ("cooldown_tag", "is granted by `cooldown`"),
    ] {
        ability.refuse(
            option,
            &format!("`{option}` {role}; add one, such as `cooldown = \"5s\"`"),
            errors,
        );
    }
}

fn check_lifetime(ability: &Ability<'_>, errors: &mut Errors) {
    if let Some(instancing) = ability
        .policy("instancing")
        .filter(|word| *word != "per_actor")
    {
        let message = format!(
            "`retriggerable` restarts an actor's one instance, which `{instancing}` does not have; use `instancing = per_actor`"
        );
        ability.refuse("retriggerable", &message, errors);
    }
    if ability.options.first("uncancellable").is_some() {
        ability.refuse(
            "cancelled_by",
            "nothing cancels an `uncancellable` ability; remove `cancelled_by` or `uncancellable`",
            errors,
        );
        if ability.policy("exclusive") == Some("replaceable") {
            let message = "replacing an ability cancels it, but this one is `uncancellable`; use `exclusive = blocking`";
            ability.refuse("exclusive", message, errors);
        }
    }
}

fn check_network(ability: &Ability<'_>, errors: &mut Errors) {
    match (ability.policy("net"), ability.policy("security")) {
        (Some("local_only"), _) => {
            let server_rules = [
                "security",
                "ignore_client_cancel",
                "montage_control",
                "cost",
                "cost_effect",
                "custom_cost",
                "cooldown",
                "cooldown_effect",
            ];
            for option in server_rules {
                let reason = format!(
                    "the server never hears of a `local_only` ability, so it cannot enforce `{option}`"
                );
                ability.refuse(
                    option,
                    &format!("{reason}; remove it, or use `net = local_predicted`"),
                    errors,
                );
            }
        }
        (Some("local_predicted"), Some(security @ ("server_starts" | "server_only")))
            if !ability.options.mentions("trigger") =>
        {
            let reason = format!(
                "a `local_predicted` ability starts on the client, which `{security}` forbids"
            );
            ability.refuse(
                "security",
                &format!("{reason}; use `net = server_initiated`"),
                errors,
            );
        }
        _ => {}
    }
}

fn check_replicated(ability: &Ability<'_>, errors: &mut Errors) {
    let problem = match (ability.policy("instancing"), ability.policy("net")) {
        (Some("per_activation"), _) => {
            "a `per_activation` ability keeps no fields between runs; use `instancing = per_actor`"
        }
        (_, Some("local_only")) => {
            "the server never runs a `local_only` ability, so it has no value to send; use `net = local_predicted`"
        }
        _ => return,
    };
    for field in &ability.replicated {
        errors.at(&field.option, format!("{problem}, or remove `replicate`"));
    }
}
