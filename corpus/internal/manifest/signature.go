package manifest

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Shared is the signer of a signature that was made with a shared secret.
const Shared = "hmac-sha256"

const keyPrefix = "ed25519:"

// A Signature covers a manifest's Body. Signer is a public key or Shared.
type Signature struct {
	Signer, Value string
	Line          int
}

// PublicKey spells the public half of a key as manifests and the config do.
func PublicKey(key ed25519.PrivateKey) string {
	return keyPrefix + hex.EncodeToString(key.Public().(ed25519.PublicKey))
}

// WithKey signs a body with Ed25519.
func WithKey(body []byte, key ed25519.PrivateKey) Signature {
	return Signature{Signer: PublicKey(key), Value: hex.EncodeToString(ed25519.Sign(key, body))}
}

// WithSecret signs a body with HMAC-SHA256.
func WithSecret(body []byte, secret string) Signature {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return Signature{Signer: Shared, Value: hex.EncodeToString(mac.Sum(nil))}
}

// Holds reports whether s is valid for a body. With no secret, a Shared one never is.
func (s Signature) Holds(body []byte, secret string) bool {
	if s.Signer == Shared {
		return secret != "" && hmac.Equal([]byte(s.Value), []byte(WithSecret(body, secret).Value))
	}
	digits, isKey := strings.CutPrefix(s.Signer, keyPrefix)
	key, keyErr := hex.DecodeString(digits)
	value, err := hex.DecodeString(s.Value)
	return isKey && keyErr == nil && err == nil && len(key) == ed25519.PublicKeySize && ed25519.Verify(key, body, value)
}
