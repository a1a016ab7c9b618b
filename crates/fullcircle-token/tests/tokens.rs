//! Tokens that must be refused, and those that other libraries make.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use fullcircle_token::{Gate, Issuer, KeyError, TokenError};
use ring::hmac;
use ring::signature::Ed25519KeyPair;
use serde_json::{Value, json};

const NOW: u64 = 1_800_000_000;

fn token(header: Value, claims: &Value, sign: impl Fn(&[u8]) -> Vec<u8>) -> String {
    let signed = [&header, claims].map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    format!("{signed}.{}", URL_SAFE_NO_PAD.encode(sign(signed.as_bytes())))
}

fn sign_under(header: Value, pem: &str, claims: &Value) -> String {
    let key = Ed25519KeyPair::from_pkcs8_maybe_unchecked(pem::parse(pem).unwrap().contents()).unwrap();
    token(header, claims, |signed| key.sign(signed).as_ref().into())
}

fn sign(pem: &str, claims: Value) -> String {
    sign_under(json!({ "alg": "EdDSA" }), pem, &claims)
}

#[test]
fn each_fault_in_the_claims_has_its_reason() {
    let pem = Issuer::generate_pem().unwrap();
    let [open, named] = [None, Some("eu-1")].map(|audience| Gate::from_pem(&pem, audience).unwrap());
    let soon = NOW + 60;
    let cases = [
        (&open, json!({ "sub": "a", "exp": soon as f64 + 0.5, "iss": "us", "iat": NOW }), None),
        (&open, json!({ "sub": "a", "exp": NOW }), Some(TokenError::Expired)),
        (&open, json!({ "sub": "a", "exp": -1e300 }), Some(TokenError::Expired)),
        (&open, json!({ "sub": "a", "exp": soon, "nbf": NOW + 1 }), Some(TokenError::Early)),
        (&open, json!({ "sub": "a", "exp": soon, "nbf": NOW as f64 + 0.999 }), None),
        (&open, json!({ "sub": 17, "exp": soon }), Some(TokenError::BadClaims)),
        (&open, json!({ "sub": "a", "exp": soon * 1000 }), Some(TokenError::BadClaims)),
        (&open, json!({ "sub": "a" }), Some(TokenError::BadClaims)),
        (&open, json!({ "sub": "a\n", "exp": soon }), Some(TokenError::BadClaims)),
        (&open, json!({ "exp": soon }), Some(TokenError::BadClaims)),
        (&open, json!({ "sub": "a", "exp": soon, "aud": "eu-1" }), Some(TokenError::OtherAudience)),
        (&named, json!({ "sub": "a", "exp": soon }), Some(TokenError::OtherAudience)),
        (&named, json!({ "sub": "a", "exp": soon, "aud": "eu-2" }), Some(TokenError::OtherAudience)),
        (&named, json!({ "sub": "a", "exp": soon, "aud": ["eu-2", "eu-1"] }), None),
    ];
    for (gate, claims, refusal) in cases {
        assert_eq!(gate.check(&sign(&pem, claims.clone()), NOW).err(), refusal, "{claims}");
    }
}

#[test]
fn only_the_keys_own_signature_is_taken() {
    let [ours, theirs] = [(); 2].map(|()| Issuer::generate_pem().unwrap());
    let (public, claims) =
        (Issuer::from_pem(&ours).unwrap().public_pem().to_owned(), json!({ "sub": "a", "exp": NOW + 9 }));
    let (gate, sound) = (Gate::from_pem(&public, None).unwrap(), sign(&ours, claims.clone()));
    let secret = hmac::Key::new(hmac::HMAC_SHA256, public.as_bytes());
    let others = [
        sign(&theirs, claims.clone()),
        token(json!({ "alg": "none" }), &claims, |_| Vec::new()),
        token(json!({ "alg": "HS256" }), &claims, |signed| hmac::sign(&secret, signed).as_ref().into()),
        sign_under(json!({ "alg": "ES256" }), &ours, &claims),
        sign_under(json!({ "alg": "EdDSA", "crit": ["b64"], "b64": false }), &ours, &claims),
        sign(&ours, json!({ "sub": "a", "exp": NOW + 9, "more": "x".repeat(4096) })),
        format!("{sound}."),
        String::new(),
    ];
    let altered = (0..sound.len()).map(|at| {
        format!("{}{}{}", &sound[..at], if &sound[at..=at] == "A" { "B" } else { "A" }, &sound[at + 1..])
    });
    for token in altered.chain(others) {
        assert_eq!(gate.check(&token, NOW).err(), Some(TokenError::Wrong), "{token}");
    }
    assert!(gate.check(&sound, NOW).is_ok());
    assert_eq!(Issuer::from_pem(&public).err(), Some(KeyError::NotPrivate));
}

#[test]
fn a_spent_token_is_remembered_across_a_restart_and_only_until_it_expires() {
    let pem = Issuer::generate_pem().unwrap();
    let (issuer, [mut before, mut after]) =
        (Issuer::from_pem(&pem).unwrap(), [(); 2].map(|()| Gate::from_pem(&pem, None).unwrap()));
    let tokens = [10, 100, 100].map(|life| issuer.issue("a", None, NOW + life).unwrap());
    for (token, now) in tokens.iter().zip([NOW, NOW + 50]) {
        before.spend(&before.check(token, now).unwrap(), now);
    }
    let kept = serde_json::to_value(before.spent()).unwrap();
    assert_eq!(kept.as_array().unwrap().len(), 1);
    after.remember(serde_json::from_value(kept).unwrap());
    let refusals = tokens.map(|token| after.check(&token, NOW + 60).err());
    assert_eq!(refusals, [Some(TokenError::Expired), Some(TokenError::Reused), None]);
}

#[test]
fn a_token_is_known_by_the_hash_that_saves_hold() {
    let pem = Issuer::generate_pem().unwrap();
    let token = sign(&pem, json!({ "sub": "a", "exp": NOW + 60 }));
    let mut gate = Gate::from_pem(&pem, None).unwrap();
    let pass = gate.check(&token, NOW).unwrap();
    // The first half of the SHA-256 of the token up to its second dot.
    assert_eq!((pass.id().as_str(), pass.expires()), ("52ff8b77ea7b0965897db6bf5286ac86", NOW + 60));
    let saved = "[[1800000060,[82,255,139,119,234,123,9,101,137,125,182,191,82,134,172,134]]]";
    gate.remember(serde_json::from_str(saved).unwrap());
    assert_eq!(gate.check(&token, NOW).err(), Some(TokenError::Reused));
}

#[test]
fn pyjwts_tokens_are_taken_with_openssls_keys() {
    let made: Vec<[String; 2]> = serde_json::from_str(include_str!("pyjwt.json")).unwrap();
    assert_eq!(made.len(), 3);
    for (index, [key, _]) in made.iter().enumerate() {
        let gate = Gate::from_pem(key, Some("eu-1")).unwrap();
        for (other, [_, token]) in made.iter().enumerate() {
            let account = gate.check(token, NOW).map(|pass| pass.account().to_owned());
            assert_eq!(
                account,
                if index == other { Ok("account 17".into()) } else { Err(TokenError::Wrong) }
            );
        }
    }
}
