"""Writes keys.json: keys by OpenSSL, and tokens and JWKs by PyJWT and joserfc. The keys guard nothing.

    pip install pyjwt cryptography joserfc
    python make_keys.py > keys.json
"""

import json
import subprocess
import sys
import tempfile

import jwt
from joserfc import jwk, jws

CLAIMS = {"sub": "account 17", "nbf": 1800000000.25, "exp": 1800000060.25}


def openssl(arguments, key=None):
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(key or "")
        file.flush()
        command = ["openssl", *arguments.replace("KEY", file.name).split()]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def usable(kid, kty, algorithms, key, other_public_forms=()):
    named = jwk.import_key(openssl("pkey -in KEY", key), kty, {"kid": kid})
    tokens = [jws.serialize_compact({"alg": alg, "kid": kid}, json.dumps(CLAIMS), named, [alg]) for alg in algorithms]
    public_forms = ["pkey -in KEY -pubout", "req -x509 -key KEY -subj /CN=tokens", *other_public_forms]
    return {
        "private": sorted({key, openssl("pkey -in KEY", key)}),
        "public": [openssl(form, key) for form in public_forms],
        "jwk": named.as_dict(private=False),
        "tokens": [jwt.encode(CLAIMS, key, algorithms[0]), *tokens],
    }


def refused(reason, command):
    key = openssl(command)
    return [[reason, form] for form in sorted({key, openssl("pkey -in KEY", key), openssl("pkey -in KEY -pubout", key)})]


p256, rsa = openssl("ecparam -name prime256v1 -genkey"), openssl("genrsa -traditional 2048")
made = {
    "usable": [
        usable("ed", "OKP", ["EdDSA", "Ed25519"], openssl("genpkey -algorithm ed25519")),
        usable("ec", "EC", ["ES256"], p256),
        usable("rsa", "RSA", ["RS256"], rsa, ["rsa -in KEY -RSAPublicKey_out"]),
    ],
    "refused": [
        *refused("secp256k1", "ecparam -name secp256k1 -genkey"),
        *refused("P-384", "ecparam -name secp384r1 -genkey"),
        *refused("does not name", "ecparam -name secp256k1 -genkey -param_enc explicit"),
        *refused("Ed448", "genpkey -algorithm ed448"),
        *refused("X25519", "genpkey -algorithm x25519"),
        *refused("1024 bits", "genrsa -traditional 1024"),
        ["password", openssl("pkey -in KEY -aes128 -passout pass:word", p256)],
        ["password", openssl("ec -in KEY -aes128 -passout pass:word", p256)],
        ["compressed", openssl("ec -in KEY -pubout -conv_form compressed", p256)],
        ["public half", openssl("ec -in KEY -no_public", p256)],
    ],
    "refused_jwks": [
        [reason, jwk.generate_key(kty, size, parameters).as_dict(private=False)]
        for reason, kty, size, parameters in [
            ("secp256k1", "EC", "secp256k1", None),
            ("X25519", "OKP", "X25519", None),
            ("not for signatures", "EC", "P-256", {"use": "enc"}),
            ("not for signatures", "EC", "P-256", {"key_ops": ["deriveKey"]}),
            ("PS256", "RSA", 2048, {"alg": "PS256"}),
        ]
    ],
}
json.dump(made, sys.stdout, indent=1)
print()
