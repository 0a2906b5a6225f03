//! The ids of what a schema declares. They stand apart from it, so that any module can name one.

use crate::name::name_id;

name_id! {
    /// A dotted name such as `State.Stunned`, usually declared with [`tags!`](crate::tags).
    ///
    /// Holding `A.B` satisfies `A`, never the reverse. The case of ASCII letters does not matter.
    Tag, "tag", fold_case: true
}

name_id! {
    /// One attribute of a set, named `Set.field`. `#[derive(AttributeSet)]` makes a constant for
    /// each field, such as `Vitals::HEALTH`.
    Attribute, "attribute", fold_case: false
}

name_id! {
    /// An attribute set, by name.
    SetId, "attribute set", fold_case: false
}

name_id! {
    /// An effect definition, by name: `const BURNING: EffectId = EffectId::new("Burning");`.
    EffectId, "effect", fold_case: false
}

name_id! {
    /// A [`Curve`](crate::Curve), by name.
    CurveId, "curve", fold_case: false
}

name_id! {
    /// An ability, by name. Each [`Ability`](crate::Ability) has its own as `ID`.
    AbilityId, "ability", fold_case: false
}

name_id! {
    /// A [`Bundle`](crate::Bundle), by name.
    BundleId, "bundle", fold_case: false
}

name_id! {
    /// A [`Montage`](crate::Montage), by name.
    MontageId, "montage", fold_case: false
}
