//! Keys and tokens as other tools make them, by `make_keys.py`, and sets of keys.

use fullcircle_token::{Gate, Issuer, KeyError, Keys, MAX_KEYS, TokenError};
use serde::Deserialize;
use serde_json::{Value, json};

const NOW: u64 = 1_800_000_000;

#[derive(Deserialize)]
struct Made {
    usable: [Usable; 3],
    refused: Vec<(String, String)>,
    refused_jwks: Vec<(String, Value)>,
}

/// One key in each of its forms. The first public form is the usual one, and the second a certificate.
#[derive(Deserialize)]
struct Usable {
    private: Vec<String>,
    public: Vec<String>,
    jwk: Value,
    tokens: Vec<String>,
}

fn made() -> Made {
    serde_json::from_str(include_str!("keys.json")).unwrap()
}

fn gate(text: &str) -> Gate {
    Gate::new(Keys::parse(text).unwrap_or_else(|error| panic!("{error}: {text}")), None)
}

fn problem(text: &str) -> String {
    Keys::parse(text).unwrap_err().to_string()
}

fn new_issuer() -> Issuer {
    Issuer::from_pem(&Issuer::generate_pem().unwrap()).unwrap()
}

fn refusal(gate: &Gate, issuer: &Issuer) -> Option<TokenError> {
    gate.check(&issuer.issue("a", None, NOW + 60).unwrap(), NOW).err()
}

#[test]
fn every_form_of_a_key_takes_its_own_tokens_and_no_others() {
    let made = made();
    for (index, key) in made.usable.iter().enumerate() {
        let as_json = [format!("{:#}", key.jwk), format!("{:#}", json!({ "keys": [key.jwk] }))];
        for form in key.private.iter().chain(&key.public).chain(&as_json) {
            for gate in [gate(form), gate(&format!("\u{feff}{}", form.replace('\n', "\r\n")))] {
                for (signer, other) in made.usable.iter().enumerate() {
                    for token in &other.tokens {
                        assert_eq!(gate.check(token, NOW).is_ok(), signer == index, "{form} {token}");
                    }
                }
            }
        }
    }
}

#[test]
fn every_private_form_signs_and_gives_the_public_half_that_other_tools_give() {
    for key in made().usable {
        for form in &key.private {
            let issuer = Issuer::from_pem(form).unwrap().with_key_id(key.jwk["kid"].as_str().unwrap());
            assert_eq!(issuer.public_pem(), key.public[0]);
            assert_eq!(Keys::parse(&issuer.public_jwks()), Keys::parse(&key.jwk.to_string()));
            assert_eq!(refusal(&gate(&key.jwk.to_string()), &issuer), None);
        }
    }
}

#[test]
fn one_text_may_hold_several_keys() {
    let Made { usable, refused_jwks, .. } = made();
    let as_pem =
        usable.iter().map(|key| format!("# a key\n{}{}", key.private[0], key.public[0])).collect::<String>();
    let others = refused_jwks.iter().map(|(_, key)| key);
    let as_jwks = json!({ "keys": Vec::from_iter(others.chain(usable.iter().map(|key| &key.jwk))) });
    for text in [as_pem, as_jwks.to_string()] {
        assert_eq!(Keys::parse(&text).unwrap().len(), 3);
        assert!(usable.iter().flat_map(|key| &key.tokens).all(|token| gate(&text).check(token, NOW).is_ok()));
    }
}

#[test]
fn a_key_that_cannot_be_used_is_refused_by_name() {
    let made = made();
    let good = &made.usable[0].public;
    for (reason, pem) in &made.refused {
        for error in [
            problem(pem),
            problem(&format!("{}{pem}", good[0])),
            Issuer::from_pem(pem).err().unwrap().to_string(),
        ] {
            assert!(error.contains(reason), "{reason}: {error}");
        }
    }
    for (reason, key) in &made.refused_jwks {
        for error in [problem(&key.to_string()), problem(&json!({ "keys": [key] }).to_string())] {
            assert!(error.contains(reason), "{reason}: {error}");
        }
    }
    let mut mislabelled = made.refused_jwks[0].1.clone();
    mislabelled["crv"] = "P-256".into();
    for (reason, text) in [
        ("not an Ed25519", mislabelled.to_string()),
        ("not an Ed25519", format!("{}{}", good[0], &good[0][..50])),
        ("not an Ed25519", String::new()),
        ("chain", good[1].repeat(2)),
        ("shared secret", json!({ "kty": "oct", "k": "c2VjcmV0" }).to_string()),
        ("a key for a\\nb,", json!({ "kty": "a\nb" }).to_string()),
        ("`keys` is empty", json!({ "keys": [] }).to_string()),
        ("line 1", "{ \"keys\": [".into()),
    ] {
        assert!(problem(&text).contains(reason), "{reason}: {}", problem(&text));
    }
}

#[test]
fn a_damaged_key_is_an_error_or_a_key_and_never_a_panic() {
    for key in made().usable {
        for form in key.private.iter().chain(&key.public) {
            let block = pem::parse_many(form).unwrap().pop().unwrap();
            let der = block.contents();
            for at in 0..der.len().min(200) {
                let cut = pem::encode(&pem::Pem::new(block.tag(), &der[..at]));
                assert!(Keys::parse(&cut).is_err());
                let mut changed = der.to_vec();
                changed[at] ^= 0x81;
                _ = Keys::parse(&pem::encode(&pem::Pem::new(block.tag(), changed)));
            }
        }
    }
}

#[test]
fn a_kid_picks_its_key_and_rotation_forgets_no_spent_token() {
    let [old, new] = ["old", "new"].map(|kid| new_issuer().with_key_id(kid));
    let mut both = Keys::parse(&old.public_jwks()).unwrap();
    both.extend(Keys::parse(&new.public_jwks()).unwrap());
    let mut gate = Gate::new(both, None);
    assert_eq!([&old, &new].map(|issuer| refusal(&gate, issuer)), [None, None]);
    let spent = new.issue("a", None, NOW + 60).unwrap();
    gate.spend(&gate.check(&spent, NOW).unwrap(), NOW);

    let misnamed = old.with_key_id("new");
    assert_eq!(refusal(&gate, &misnamed), Some(TokenError::Wrong));
    gate.set_keys(Keys::parse(&new.public_jwks()).unwrap());
    assert_eq!(refusal(&gate, &misnamed.with_key_id("old")), Some(TokenError::UnknownKey));
    assert_eq!(gate.check(&spent, NOW).err(), Some(TokenError::Reused));
    assert!(refusal(&Gate::new(Keys::default(), None), &new).is_some());
}

#[test]
fn a_token_is_tried_against_a_bounded_number_of_keys() {
    let issuers = Vec::from_iter((0..=MAX_KEYS).map(|_| new_issuer()));
    let text = |issuers: &[Issuer]| issuers.iter().map(Issuer::public_pem).collect::<String>();
    assert_eq!(Keys::parse(&text(&issuers)), Err(KeyError::TooMany));

    let (mut keys, named) =
        (Keys::parse(&text(&issuers[..MAX_KEYS])).unwrap(), new_issuer().with_key_id("last"));
    keys.extend(Keys::parse(issuers[MAX_KEYS].public_pem()).unwrap());
    let unnamed = Gate::new(keys.clone(), None);
    assert_eq!(
        [MAX_KEYS - 1, MAX_KEYS].map(|at| refusal(&unnamed, &issuers[at])),
        [None, Some(TokenError::Wrong)]
    );
    keys.extend(Keys::parse(&named.public_jwks()).unwrap());
    assert_eq!(refusal(&Gate::new(keys, None), &named), None);
}
