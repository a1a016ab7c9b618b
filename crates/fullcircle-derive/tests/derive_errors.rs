//! What the derive says of a struct that it cannot use.

#[path = "../src/expand.rs"]
mod expand;

#[test]
fn each_mistake_is_named() {
    let members = [
        ("a: f32", "an f32 needs fraction bits and a range"),
        ("#[field(range = 0..=1)] a: f32", "an f32 needs fraction bits and a range"),
        ("a: i32", "an i32 needs a range"),
        ("a: f64", "a field is an f32"),
        ("a: [Event; 2]", "an array holds"),
        ("a: [[bool; 2]; 2]", "an array holds"),
        ("#[field(watched)] a: bool", "takes only `name`"),
        ("#[field(damage, bits = 3)] a: f32", "`damage` is an f32"),
        ("#[field(bits = 31, range = 0..=1)] a: f32", "give 0 to 30 bits"),
        ("#[field(watched = 41, range = 0..=1)] a: i32", "give 0 to 40 bits"),
        ("#[field(range = 0..1)] a: i32", "lowest..=highest"),
        ("#[field(range = 1..=-1)] a: i32", "lowest..=highest"),
        ("#[field(rang = 0..=1)] a: i32", "the keys are"),
        ("#[field(damage, damage)] a: f32", "`damage` is given twice"),
        ("a: bool, #[field(name = \"a\")] b: bool", "is taken"),
    ];
    let whole = [
        ("enum S {}", "named fields"),
        ("struct S(bool);", "named fields"),
        ("#[state(x)] struct S;", "the only key"),
    ];
    let structs = members.map(|(members, problem)| (format!("struct S {{ {members} }}"), problem));
    for (source, problem) in
        structs.into_iter().chain(whole.map(|(source, problem)| (source.into(), problem)))
    {
        let error = expand::model_state(source.parse().unwrap()).unwrap_err().to_string();
        assert!(error.contains(problem), "{source}: {error}");
    }
}
