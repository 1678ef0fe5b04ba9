package harness

import (
	"fmt"
	"os"
	"strings"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/config"
)

// variable returns an environment variable without the line break that secret stores add.
func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// trust uses the default secret only where the config says nothing of signers.
func trust(c *config.Config) corpus.Trust {
	if s := c.Signatures; len(s.Keys) > 0 || s.SecretEnv != "" {
		return corpus.Trust{Required: true, Keys: s.Keys, Secret: variable(s.SecretEnv)}
	}
	return corpus.Trust{Secret: variable(secretVariable)}
}

// signatures checks the corpus against its signatures.
func signatures(c *config.Config) (corpus.Signatures, error) {
	found, err := corpus.Open(c.Path(c.Corpus)).CheckSignatures(trust(c))
	if err == nil && found.NeedsSecret && !found.Trusted && c.Signatures.SecretEnv != "" {
		return corpus.Signatures{}, fmt.Errorf("the corpus's signature cannot be checked, since %s is not set; set it to the shared secret", c.Signatures.SecretEnv)
	}
	return found, err
}

// checkSignatures returns the first problem, if the config requires a signature.
func checkSignatures(c *config.Config) error {
	if !trust(c).Required {
		return nil
	}
	found, err := signatures(c)
	if len(found.Problems) > 0 {
		return found.Problems[0]
	}
	return err
}

// signAgain is the note, if any, for a command that has changed the corpus.
func signAgain(c *config.Config) []string {
	if !trust(c).Required {
		return nil
	}
	return []string{"The corpus has changed since it was signed; run `goldtape sign`."}
}

// secretVariable holds the shared secret, unless the config names another variable.
const secretVariable = "GOLDTAPE_SIGNING_SECRET"
