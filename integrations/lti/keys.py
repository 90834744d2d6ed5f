"""Our signing key, and the platforms' public keys."""

from datetime import timedelta
from functools import cache as remembered
from hashlib import sha256
from typing import Any

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey, generate_private_key
from django.core.cache import cache
from django.utils import timezone
from jwt.algorithms import RSAAlgorithm

from integrations.lti.models import Platform, SigningKey
from jobs import http
from jobs.models import TemporaryError

ALGORITHM = "RS256"
KEYS_KEPT_SECONDS = 3600
# Anyone can send a launch with an unknown key, which must not make us flood the platform.
SECONDS_BETWEEN_FETCHES = 5
FETCH_SECONDS = 5


def ensure_signing_key() -> None:
    if not SigningKey.objects.exists():
        key = generate_private_key(public_exponent=65537, key_size=2048)
        pem = key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        SigningKey.objects.create(private_pem=pem.decode())


@remembered
def _loaded(pem: str) -> RSAPrivateKey:
    key = serialization.load_pem_private_key(pem.encode(), None)
    assert isinstance(key, RSAPrivateKey)
    return key


def _public_jwk(key: SigningKey) -> dict[str, Any]:
    numbers = RSAAlgorithm.to_jwk(_loaded(key.private_pem).public_key(), as_dict=True)
    return {
        "kty": "RSA",
        "n": numbers["n"],
        "e": numbers["e"],
        "kid": numbers["n"][:16],
        "alg": ALGORITHM,
        "use": "sig",
    }


def our_key_set() -> dict[str, Any]:
    return {"keys": [_public_jwk(key) for key in SigningKey.objects.all()]}


def signed(claims: dict[str, Any], lifetime: timedelta) -> str:
    key, now = SigningKey.objects.latest("pk"), timezone.now()
    timed = {**claims, "iat": now, "exp": now + lifetime}
    return jwt.encode(timed, _loaded(key.private_pem), ALGORITHM, {"kid": _public_jwk(key)["kid"]})


def decode_from(platform: Platform, token: str, **checks: Any) -> dict[str, Any]:
    """If the keys that we hold do not fit, the platform may have rotated them, so they are fetched again."""
    name = f"lti-keys-{platform.pk}-{sha256(platform.keys_url.encode()).hexdigest()}"
    if held := cache.get(name):
        try:
            return _decode(token, held, checks)
        except jwt.InvalidSignatureError:
            if not cache.add(f"{name}-fetched", True, SECONDS_BETWEEN_FETCHES):
                raise
    fetched = _fetch_keys(platform)
    cache.set(name, fetched, KEYS_KEPT_SECONDS)
    return _decode(token, fetched, checks)


def _fetch_keys(platform: Platform) -> dict[str, Any]:
    reply = http.send("GET", platform.keys_url, seconds=FETCH_SECONDS)
    key_set = reply.json() if reply.is_success else None
    if not isinstance(key_set, dict) or not key_set.get("keys"):
        raise TemporaryError(f"The answer was {reply.status}, with no keys.")
    return key_set


def _decode(token: str, key_set: dict[str, Any], checks: dict[str, Any]) -> dict[str, Any]:
    key_id = jwt.get_unverified_header(token).get("kid")
    for key in jwt.PyJWKSet.from_dict(key_set).keys:
        if key.key_id == key_id and key.key_type == "RSA":
            return jwt.decode(token, key.key, [ALGORITHM], **checks)
    raise jwt.InvalidSignatureError
