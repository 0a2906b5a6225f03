use syn::parse::ParseStream;
use syn::{Data, DeriveInput, Expr, Fields, RangeLimits, Token};

use super::{Encoding, Field, Grid, Model, Variant};
use crate::errors::{Errors, text};
use crate::literal::{number, ungroup, whole};
use crate::options::{Opt, Options, Place};

static TYPE: Place = Place {
    name: "a replicated type",
    examples: &["crate = my_gas"],
    neighbours: &[&FIELD],
};
static VARIANT: Place = Place {
    name: "a variant",
    examples: &[],
    neighbours: &[&FIELD, &TYPE],
};
static FIELD: Place = Place {
    name: "a field",
    examples: &["quantize(0.0..=1.0, bits = 8)", "skip"],
    neighbours: &[&TYPE],
};
static QUANTIZE: Place = Place {
    name: "`quantize`",
    examples: &["bits = 8"],
    neighbours: &[],
};

pub(super) fn model<'a>(input: &'a DeriveInput, errors: &mut Errors) -> Model<'a> {
    let krate = Options::new(&input.attrs, &TYPE, errors).krate(errors);
    let variants = match &input.data {
        Data::Struct(data) => vec![Variant {
            ident: None,
            fields: fields(&data.fields, errors),
        }],
        Data::Enum(data) => {
            if data.variants.is_empty() {
                errors.at(
                    &input.ident,
                    "an enum without variants has no value to send; add a variant",
                );
            }
            let variants = data.variants.iter().map(|variant| {
                Options::new(&variant.attrs, &VARIANT, errors);
                Variant {
                    ident: Some(&variant.ident),
                    fields: fields(&variant.fields, errors),
                }
            });
            variants.collect()
        }
        Data::Union(data) => {
            let message = "a union cannot be replicated, because nothing says which field it holds; use an enum";
            errors.at(data.union_token, message);
            Vec::new()
        }
    };
    Model {
        input,
        krate,
        variants,
    }
}

fn fields<'a>(fields: &'a Fields, errors: &mut Errors) -> Vec<Field<'a>> {
    let fields = fields.iter().zip(fields.members());
    fields
        .map(|(field, member)| Field {
            member,
            ty: &field.ty,
            encoding: encoding(field, errors),
        })
        .collect()
}

fn encoding(field: &syn::Field, errors: &mut Errors) -> Encoding {
    let options = Options::new(&field.attrs, &FIELD, errors);
    match (
        options.flag("skip", errors),
        options.once("quantize", errors),
    ) {
        (true, Some(quantize)) => {
            errors.at(
                quantize,
                "a skipped field is never sent; remove `skip` or `quantize`",
            );
            Encoding::Skipped
        }
        (true, None) => Encoding::Skipped,
        (false, quantize) => quantize
            .and_then(|option| grid(option, errors))
            .map_or(Encoding::Exact, |grid| Encoding::Quantized(Box::new(grid))),
    }
}

fn grid(option: &Opt, errors: &mut Errors) -> Option<Grid> {
    let parser = |input: ParseStream<'_>| {
        let range: Expr = input.parse()?;
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
        Ok((range, input.parse()?))
    };
    let (range, rest) = option.contents(parser, errors)?;
    if !matches!(ungroup(&range), Expr::Range(_)) {
        option.malformed(errors);
        return None;
    }
    let ends = ends(&range, errors);
    let rest = Options::from_tokens(rest, &QUANTIZE, errors);
    if !rest.mentions("bits") {
        errors.at(
            option,
            "`quantize` needs a size after the range, such as `bits = 8`",
        );
    }
    let written: Expr = rest.value("bits", errors)?;
    let bits = whole(&written).filter(|bits| (1..=32).contains(bits));
    if bits.is_none() {
        errors.at(written, "`bits` must be a whole number from 1 to 32");
    }
    let (min, max) = ends?;
    Some(Grid {
        min,
        max,
        bits: bits?,
    })
}

fn ends(written: &Expr, errors: &mut Errors) -> Option<(Expr, Expr)> {
    let Expr::Range(range) = ungroup(written) else {
        return None;
    };
    let (Some(min), Some(max)) = (range.start.as_deref(), range.end.as_deref()) else {
        errors.at(range, "the range needs both ends, such as `0.0..=1.0`");
        return None;
    };
    let (from, to) = (text(min), text(max));
    if let RangeLimits::HalfOpen(_) = range.limits {
        errors.at(
            range,
            format!("both ends of the range can be sent; write `{from}..={to}`"),
        );
    }
    if let (Some(min), Some(max)) = (number(min), number(max)) {
        if min > max {
            errors.at(
                range,
                format!("the range is backwards; write `{to}..={from}`"),
            );
        } else if min == max {
            errors.at(
                range,
                "the range holds one value; widen it, or `skip` the field",
            );
        } else if !(max - min).is_finite() {
            errors.at(range, "the range is too wide for a float; narrow it");
        }
    }
    Some((min.clone(), max.clone()))
}
