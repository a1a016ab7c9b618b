//! From a struct to its `impl ModelState`.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::parse::Parse;
use syn::{
    Data, DeriveInput, Error, Expr, Fields, Lit, LitInt, LitStr, Path, RangeLimits, Result, Token, Type, UnOp,
};

pub fn model_state(input: TokenStream) -> Result<TokenStream> {
    let input: DeriveInput = syn::parse2(input)?;
    let members = match &input.data {
        Data::Struct(data) if !matches!(data.fields, Fields::Unnamed(_)) => &data.fields,
        _ => return Err(Error::new_spanned(&input.ident, "ModelState needs a struct with named fields")),
    };
    let (model, mut names) = (model_path(&input)?, BTreeSet::new());
    let visits: Vec<_> =
        members.iter().map(|member| visit(member, &model, &mut names)).collect::<Result<_>>()?;
    let (name, (generics, arguments, bounds)) = (&input.ident, input.generics.split_for_impl());
    Ok(quote! {
        #[automatically_derived]
        impl #generics #model::ModelState for #name #arguments #bounds {
            #[inline]
            fn fields(&mut self, _fields: &mut impl #model::Fields) {
                #(#visits)*
            }
        }
    })
}

fn model_path(input: &DeriveInput) -> Result<TokenStream> {
    let mut sim = quote!(::fullcircle::sim);
    for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("state")) {
        attribute.parse_nested_meta(|meta| {
            if !meta.path.is_ident("sim") {
                return Err(meta.error("the only key is `sim`, as in #[state(sim = fullcircle_sim)]"));
            }
            sim = value::<Path>(&meta)?.into_token_stream();
            Ok(())
        })?;
    }
    Ok(quote!(#sim::model))
}

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Real,
    Whole,
    Flag,
    Event,
}

impl Sort {
    /// With the length, if it is an array.
    fn of(of_type: &Type) -> Result<(Self, Option<&Expr>)> {
        let name = match of_type {
            Type::Group(group) => return Self::of(&group.elem),
            Type::Array(array) => {
                return match Self::of(&array.elem)? {
                    (Self::Event, _) | (_, Some(_)) => {
                        Err(Error::new_spanned(of_type, "an array holds f32, i32 or bool"))
                    }
                    (sort, None) => Ok((sort, Some(&array.len))),
                };
            }
            Type::Path(path) => path.path.segments.last().map(|last| last.ident.to_string()),
            _ => None,
        };
        match name.as_deref() {
            Some("f32") => Ok((Self::Real, None)),
            Some("i32") => Ok((Self::Whole, None)),
            Some("bool") => Ok((Self::Flag, None)),
            Some("Event") => Ok((Self::Event, None)),
            _ => Err(Error::new_spanned(
                of_type,
                "a field is an f32, an i32, a bool, an Event, or an array of numbers or bools",
            )),
        }
    }
}

/// What one member's `#[field(...)]` says.
#[derive(Default)]
struct Keys {
    name: Option<LitStr>,
    unit: Option<LitStr>,
    bits: Option<u8>,
    range: Option<(Expr, Expr)>,
    watched: Option<u8>,
    is_confirmed: bool,
    is_damage: bool,
}

impl Keys {
    fn of(member: &syn::Field) -> Result<Self> {
        let (mut keys, mut given) = (Self::default(), BTreeSet::new());
        for attribute in member.attrs.iter().filter(|attribute| attribute.path().is_ident("field")) {
            attribute.parse_nested_meta(|meta| {
                let key = meta.path.to_token_stream().to_string();
                match key.as_str() {
                    _ if !given.insert(key.clone()) => {
                        return Err(meta.error(format!("`{key}` is given twice")));
                    }
                    "name" => keys.name = Some(value(&meta)?),
                    "unit" => keys.unit = Some(value(&meta)?),
                    "bits" => keys.bits = Some(up_to(30, &meta)?),
                    "range" => keys.range = Some(range(value(&meta)?)?),
                    "watched" if meta.input.peek(Token![=]) => keys.watched = Some(up_to(40, &meta)?),
                    "watched" => keys.watched = Some(0),
                    "confirmed" => keys.is_confirmed = true,
                    "damage" => keys.is_damage = true,
                    _ => {
                        return Err(
                            meta.error("the keys are name, unit, bits, range, watched, confirmed and damage")
                        );
                    }
                }
                Ok(())
            })?;
        }
        Ok(keys)
    }

    /// The expression for its `Field`, or what is wrong. An event has none.
    fn declare(
        &self,
        sort: Sort,
        name: &str,
        model: &TokenStream,
    ) -> std::result::Result<TokenStream, &'static str> {
        let describes_number = self.unit.is_some()
            || self.bits.is_some()
            || self.range.is_some()
            || self.watched.is_some()
            || self.is_confirmed;
        match (sort, &self.range) {
            (Sort::Flag | Sort::Event, _) if describes_number || self.is_damage => {
                Err("a bool or an Event takes only `name`, and watchers always get it")
            }
            (Sort::Event, _) => Ok(quote!()),
            (Sort::Flag, _) => Ok(quote!(#model::Field::whole(#name, "", 0, 1).watched(0))),
            (Sort::Real, _) if self.is_damage && !describes_number => {
                Ok(quote!(#model::Field::damage(#name)))
            }
            _ if self.is_damage => Err("`damage` is an f32 from 0 to 1, and takes no other key but `name`"),
            (Sort::Whole, None) => Err("an i32 needs a range, as in #[field(range = 0..=100)]"),
            (Sort::Real, range) if range.is_none() || self.bits.is_none() => {
                Err("an f32 needs fraction bits and a range, as in #[field(bits = 12, range = 0.0..=1.0)]")
            }
            (_, range) => {
                let (low, high) = range.clone().unzip();
                let (unit, bits) =
                    (self.unit.as_ref().map(LitStr::value).unwrap_or_default(), self.bits.unwrap_or(0));
                let watched = self.watched.map(|shift| quote!(.watched(#shift)));
                let confirmed = self.is_confirmed.then(|| quote!(.shown_once_confirmed()));
                Ok(
                    quote!(#model::Field::real(#name, #unit, #bits, (#low) as f64, (#high) as f64) #watched #confirmed),
                )
            }
        }
    }
}

fn value<T: Parse>(meta: &ParseNestedMeta) -> Result<T> {
    meta.value()?.parse()
}

fn up_to(most: u8, meta: &ParseNestedMeta) -> Result<u8> {
    let number: LitInt = value(meta)?;
    let bits = number.base10_parse().ok().filter(|&bits| bits <= most);
    bits.ok_or_else(|| Error::new_spanned(number, format!("give 0 to {most} bits")))
}

fn range(given: Expr) -> Result<(Expr, Expr)> {
    let ends = match &given {
        Expr::Range(range) if matches!(range.limits, RangeLimits::Closed(_)) => {
            range.start.as_deref().zip(range.end.as_deref())
        }
        _ => None,
    };
    // Ends that are not literals are checked when the kind is built.
    let is_backwards =
        |&(low, high): &(&Expr, &Expr)| literal(low).zip(literal(high)).is_some_and(|(low, high)| low > high);
    let ends = ends.filter(|ends| !is_backwards(ends)).map(|(low, high)| (low.clone(), high.clone()));
    ends.ok_or_else(|| Error::new_spanned(&given, "write a range as lowest..=highest"))
}

fn literal(expression: &Expr) -> Option<f64> {
    match expression {
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => literal(&unary.expr).map(|number| -number),
        Expr::Lit(literal) => match &literal.lit {
            Lit::Int(number) => number.base10_parse().ok(),
            Lit::Float(number) => number.base10_parse().ok(),
            _ => None,
        },
        _ => None,
    }
}

/// The statement that visits one member. `names` has those of the members before it.
fn visit(member: &syn::Field, model: &TokenStream, names: &mut BTreeSet<String>) -> Result<TokenStream> {
    let (ident, keys, (sort, length)) = (&member.ident, Keys::of(member)?, Sort::of(&member.ty)?);
    let own_name = || ident.as_ref().map(|ident| ident.unraw().to_string());
    let name = keys.name.as_ref().map(LitStr::value).or_else(own_name).unwrap_or_default();
    if name.is_empty() || name.contains(['.', '[']) || !names.insert(name.clone()) {
        return Err(Error::new_spanned(
            ident,
            format!("the name {name:?} is taken, is empty, or has a . or a ["),
        ));
    }
    let field = keys.declare(sort, &name, model).map_err(|problem| Error::new_spanned(ident, problem))?;
    let call = match sort {
        Sort::Real => quote!(_fields.real(field, value);),
        Sort::Whole => quote!(_fields.whole(field, value);),
        Sort::Flag => quote! {
            let mut bit = *value as i32;
            _fields.whole(field, &mut bit);
            *value = bit != 0;
        },
        Sort::Event => return Ok(quote!(_fields.event(#name, &mut self.#ident);)),
    };
    Ok(match length {
        None => quote!({
            let (field, value) = (#field, &mut self.#ident);
            #call
        }),
        Some(length) => quote! {
            const { ::core::assert!((#length) <= 256, "an array in a state has up to 256 items") };
            for (part, value) in self.#ident.iter_mut().enumerate() {
                let field = #field.of_part(part);
                #call
            }
        },
    })
}
