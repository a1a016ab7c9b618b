//! The derive for a model's state. Use it as `fullcircle::sim::model::ModelState`, which documents it.

mod expand;

/// Writes the walk of a struct's fields, from their types and their `#[field(...)]` attributes.
#[proc_macro_derive(ModelState, attributes(field, state))]
pub fn derive_model_state(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand::model_state(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
