use proc_macro2::Ident;
use syn::{Data, DeriveInput, Expr};

use super::{Ability, Cost, Duration, Policy, Replicated};
use crate::errors::{Errors, text};
use crate::literal::{Float, is_literal, ungroup, whole};
use crate::names::plain;
use crate::options::{Opt, Options, Place};

static ABILITY: Place = Place {
    name: "the ability",
    examples: &[
        "tags(tag::ABILITY_FIREBALL)",
        "owned_tags(tag::STATE_CASTING)",
        "requires(tag::STATE_ARMED)",
        "blocked_by(tag::STATE_STUNNED)",
        "source_requires(tag::STATE_ARMED)",
        "source_blocked_by(tag::STATE_STUNNED)",
        "target_requires(tag::STATE_BURNING)",
        "target_blocked_by(tag::STATE_DEAD)",
        "blocks(tag::ABILITY_SPRINT)",
        "cancels(tag::ABILITY_SPRINT)",
        "cancelled_by(tag::STATE_STUNNED)",
        "trigger(event = tag::EVENT_HIT)",
        "cost(Vitals::MANA = 20.0)",
        "cost_effect = MY_EFFECT",
        "custom_cost(MyCost)",
        "cooldown = \"1.5s\"",
        "cooldown_tag = tag::COOLDOWN_FIREBALL",
        "cooldown_effect = MY_EFFECT",
        "charges = 2",
        "extra_charges = Stats::CHARGES",
        "remeasured",
        "input = 1",
        "input_buffer = \"8 ticks\"",
        "instancing = per_activation",
        "retriggerable",
        "uncancellable",
        "exclusive = blocking",
        "net = server_only",
        "security = server_starts",
        "ignore_client_cancel",
        "montage_control = forbidden",
        "name = \"Fireball\"",
        "crate = my_gas",
    ],
    neighbours: &[&TRIGGER, &FIELD],
};
static TRIGGER: Place = Place {
    name: "`trigger(..)`",
    examples: &[
        "event = tag::EVENT_HIT",
        "tag_added = tag::STATE_STUNNED",
        "tag_present = tag::STATE_STUNNED",
        "granted",
        "input_held",
    ],
    neighbours: &[&ABILITY],
};
static FIELD: Place = Place {
    name: "a field of the ability",
    examples: &["replicate", "rep_notify = Self::shots_changed"],
    neighbours: &[&ABILITY],
};

pub(super) static STATE: Place = Place {
    name: "the state of an ability that is an enum",
    examples: &[],
    neighbours: &[&ABILITY],
};

const TAG_LISTS: [&str; 11] = [
    "tags",
    "owned_tags",
    "requires",
    "blocked_by",
    "source_requires",
    "source_blocked_by",
    "target_requires",
    "target_blocked_by",
    "blocks",
    "cancels",
    "cancelled_by",
];

static POLICIES: [Policy; 5] = [
    Policy {
        option: "instancing",
        ty: "Instancing",
        words: &["stateless", "per_actor", "per_activation"],
    },
    Policy {
        option: "exclusive",
        ty: "Exclusive",
        words: &["replaceable", "blocking"],
    },
    Policy {
        option: "net",
        ty: "NetPolicy",
        words: &[
            "local_predicted",
            "local_only",
            "server_initiated",
            "server_only",
        ],
    },
    Policy {
        option: "security",
        ty: "Security",
        words: &[
            "client_or_server",
            "server_starts",
            "server_ends",
            "server_only",
        ],
    },
    Policy {
        option: "montage_control",
        ty: "MontageControl",
        words: &["limited", "free", "forbidden"],
    },
];

pub(super) fn ability<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Ability<'a> {
    let options = Options::new(&input.attrs, &ABILITY, errors);
    let flags = [
        "retriggerable",
        "uncancellable",
        "ignore_client_cancel",
        "remeasured",
    ];
    Ability {
        input,
        krate: options.krate(errors),
        name: options
            .name(errors)
            .map_or_else(|| plain(&input.ident), |name| name.value()),
        tag_lists: TAG_LISTS
            .iter()
            .filter_map(|name| tag_list(name, &options, errors))
            .collect(),
        triggers: options
            .all("trigger")
            .flat_map(|option| triggers(option, errors))
            .collect(),
        costs: options
            .all("cost")
            .flat_map(|option| costs(option, errors))
            .collect(),
        custom_costs: options
            .all("custom_cost")
            .flat_map(|option| option.list(errors))
            .collect(),
        cooldown: options
            .value("cooldown", errors)
            .and_then(|value| Duration::new(value, errors)),
        input_buffer: options.once("input_buffer", errors).and_then(|option| {
            Some((
                option.name.clone(),
                Duration::new(option.value(errors)?, errors)?,
            ))
        }),
        values: values(&options, errors),
        policies: POLICIES
            .iter()
            .filter_map(|policy| Some((policy, options.word(policy.option, policy.words, errors)?)))
            .collect(),
        flags: flags
            .into_iter()
            .filter(|name| options.flag(name, errors))
            .collect(),
        replicated: replicated(input, errors),
        options,
    }
}

fn replicated<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Vec<Replicated<'a>> {
    let Data::Struct(data) = &input.data else {
        return Vec::new();
    };
    let fields = data.fields.iter().zip(data.fields.members());
    let replicated = fields.filter_map(|(field, member)| {
        let options = Options::new(&field.attrs, &FIELD, errors);
        let hook = options.once("rep_notify", errors);
        if let Some(hook) = hook.filter(|_| !options.mentions("replicate")) {
            errors.at(
                hook,
                "`rep_notify` runs when the server's value arrives; add `replicate`",
            );
        }
        let rep_notify = hook.and_then(|hook| Some((hook.name.clone(), hook.value(errors)?)));
        let option = options
            .flag("replicate", errors)
            .then(|| options.first("replicate"))??
            .name
            .clone();
        Some(Replicated {
            option,
            member,
            ty: &field.ty,
            rep_notify,
        })
    });
    replicated.collect()
}

fn tag(expr: Expr, errors: &mut Errors) -> Option<Expr> {
    // `State.Stunned`, as it is declared, parses as a field of a value.
    let is_dotted = matches!(ungroup(&expr), Expr::Field(field) if text(&field.member).starts_with(char::is_uppercase));
    if is_literal(&expr) || is_dotted {
        errors.at(
            expr,
            "name a tag by its constant from `tags!`, such as `tag::STATE_STUNNED`",
        );
        return None;
    }
    Some(expr)
}

fn tag_list(name: &str, options: &Options, errors: &mut Errors) -> Option<(Ident, Vec<Expr>)> {
    let written: Vec<Expr> = options
        .all(name)
        .flat_map(|option| option.list(errors))
        .collect();
    let tags = written
        .into_iter()
        .filter_map(|expr| tag(expr, errors))
        .collect();
    Some((options.first(name)?.name.clone(), tags))
}

fn triggers(option: &Opt, errors: &mut Errors) -> Vec<(Ident, Option<Expr>)> {
    let mut triggers = Vec::new();
    let Some(options) = option.nested(&TRIGGER, errors) else {
        return triggers;
    };
    for option in ["event", "tag_added", "tag_present"]
        .iter()
        .flat_map(|name| options.all(name))
    {
        if let Some(tag) = option.value(errors).and_then(|expr| tag(expr, errors)) {
            triggers.push((option.name.clone(), Some(tag)));
        }
    }
    for name in ["granted", "input_held"] {
        if options.flag(name, errors) {
            triggers.extend(
                options
                    .first(name)
                    .map(|option| (option.name.clone(), None)),
            );
        }
    }
    triggers
}

fn costs(option: &Opt, errors: &mut Errors) -> Vec<Cost> {
    let entries = option.list(errors).into_iter().filter_map(|entry| {
        let Expr::Assign(assign) = ungroup(&entry) else {
            errors.at(entry, "a cost is an attribute and an amount, such as `Vitals::MANA = 20.0`");
            return None;
        };
        let attribute = ungroup(&assign.left);
        let is_field = matches!(attribute, Expr::Path(path) if path.path.get_ident().is_some_and(|name| plain(name).contains(char::is_lowercase)));
        if is_field || is_literal(attribute) {
            errors.at(attribute, "name the attribute by its constant, such as `Vitals::MANA`");
            return None;
        }
        let amount = Float::new(&assign.right, "a cost", errors)?;
        if let Some(negative) = amount.known().filter(|amount| *amount < 0.0) {
            errors.at(&assign.right, format!("a cost is the amount to take away; write `{:?}`", -negative));
        }
        Some(Cost { option: option.name.clone(), attribute: attribute.clone(), amount })
    });
    entries.collect()
}

fn values(options: &Options, errors: &mut Errors) -> Vec<(Ident, Expr)> {
    let mut given: Vec<_> = options
        .all("cost_effect")
        .chain(options.all("cooldown_effect"))
        .collect();
    given.extend(
        ["cooldown_tag", "charges", "extra_charges", "input"]
            .iter()
            .filter_map(|name| options.once(name, errors)),
    );
    given
        .into_iter()
        .filter_map(|option| value(option, errors))
        .collect()
}

fn value(option: &Opt, errors: &mut Errors) -> Option<(Ident, Expr)> {
    let (name, value): (_, Expr) = (option.name.clone(), option.value(errors)?);
    let problem = match name.to_string().as_str() {
        "cooldown_tag" => return Some((name, tag(value, errors)?)),
        _ if !is_literal(&value) => None,
        "charges" => whole(&value)
            .is_none_or(|charges| charges == 0)
            .then_some("a whole number, 1 or more"),
        "extra_charges" => Some("an attribute, such as `Stats::CHARGES`"),
        "input" => whole(&value)
            .is_none()
            .then_some("a whole number that fits a `u32`"),
        _ => Some("an `EffectId`, such as a constant made with `EffectId::new(\"MyEffect\")`"),
    };
    if let Some(expected) = problem {
        errors.at(value, format!("`{name}` must be {expected}"));
        return None;
    }
    Some((name, value))
}
