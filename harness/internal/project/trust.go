package project

import (
	"fmt"
	"os"
	"strings"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/config"
)

// Variable returns an environment variable without the line break that secret stores add.
func Variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// Trust uses the default secret only where the config says nothing of signers.
func Trust(c *config.Config) corpus.Trust {
	if s := c.Signatures; len(s.Keys) > 0 || s.SecretEnv != "" {
		return corpus.Trust{Required: true, Keys: s.Keys, Secret: Variable(s.SecretEnv)}
	}
	return corpus.Trust{Secret: Variable(SecretVariable)}
}

// Signatures checks the corpus against its signatures.
func Signatures(c *config.Config) (corpus.Signatures, error) {
	found, err := corpus.Open(c.Path(c.Corpus)).CheckSignatures(Trust(c))
	if err == nil && found.NeedsSecret && !found.Trusted && c.Signatures.SecretEnv != "" {
		return corpus.Signatures{}, fmt.Errorf("the corpus's signature cannot be checked, since %s is not set; set it to the shared secret", c.Signatures.SecretEnv)
	}
	return found, err
}

// CheckSignatures returns the first problem, if the config requires a signature.
func CheckSignatures(c *config.Config) error {
	if !Trust(c).Required {
		return nil
	}
	found, err := Signatures(c)
	if len(found.Problems) > 0 {
		return found.Problems[0]
	}
	return err
}

// SignAgain is the note, if any, for a command that has changed the corpus.
func SignAgain(c *config.Config) []string {
	if !Trust(c).Required {
		return nil
	}
	return []string{"The corpus has changed since it was signed; run `goldtape sign`."}
}

// SecretVariable holds the shared secret, unless the config names another variable.
const SecretVariable = "GOLDTAPE_SIGNING_SECRET"
