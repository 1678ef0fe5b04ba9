package config

import (
	"regexp"

	"github.com/goldtape/goldtape/internal/yamltree"
)

var signatureKeys = newSection("signatures", section[Signatures]{
	"keys":       readPublicKeys,
	"secret_env": func(v value, s *Signatures) { s.SecretEnv = v.variable("GOLDTAPE_SIGNING_SECRET") },
})

var publicKey = regexp.MustCompile(`^ed25519:[0-9a-f]{64}$`)

func readPublicKeys(v value, s *Signatures) {
	if len(v.Items) == 0 && (v.Kind == yamltree.List || v.Kind == yamltree.Null) {
		v.fail("is empty, which would require no signature; list a public key, or remove the line")
	}
	for _, item := range v.items(`["ed25519:…"]`) {
		if !publicKey.MatchString(item.Text) {
			item.fail("is not a public key; write the line that `goldtape sign --new-key FILE` printed, ed25519: and 64 hex digits, and never the file's content")
		}
		s.Keys = append(s.Keys, item.Text)
	}
}
