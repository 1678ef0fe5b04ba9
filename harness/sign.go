package harness

import (
	"cmp"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/project"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/textfile"
)

// NewKey writes a private key to a file that does not exist yet, and returns the public key.
func NewKey(file string) (string, error) {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return "", err
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return "", err
	}
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("%s exists, and may be a key in use; name another file", file)
	} else if err != nil {
		return "", err
	}
	if err := errors.Join(pem.Encode(f, &pem.Block{Type: "PRIVATE KEY", Bytes: der}), f.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file))
	}
	return corpus.PublicKey(key), nil
}

// SignOptions are the settings of one Sign. With none, it uses whichever are set of
// GOLDTAPE_SIGNING_KEY and the config's secret, by default GOLDTAPE_SIGNING_SECRET.
type SignOptions struct {
	// Config is the config file; the default is goldtape.yaml, if there is one.
	Config string
	// KeyFile holds a private key, as does the variable that KeyEnv names.
	KeyFile, KeyEnv string
	// SecretEnv names the variable that holds a shared secret.
	SecretEnv string
}

// Sign vouches for the corpus as it is.
func Sign(o SignOptions) (result.Signed, error) {
	c, err := project.LoadOptional(o.Config)
	if err != nil {
		return result.Signed{}, err
	}
	key, secret, err := o.credentials(cmp.Or(c.Signatures.SecretEnv, project.SecretVariable))
	if err != nil {
		return result.Signed{}, err
	}
	done, err := corpus.Open(c.Path(c.Corpus)).Sign(key, secret)
	listed := slices.ContainsFunc(done.Signers, func(signer string) bool {
		return slices.Contains(c.Signatures.Keys, signer) || signer == corpus.SharedSigner && c.Signatures.SecretEnv != ""
	})
	return result.Signed{Signed: done, Unlisted: project.Trust(c).Required && !listed}, err
}

// credentials quotes no flag's value in an error, since it may be the secret itself.
func (o SignOptions) credentials(usualSecret string) (key ed25519.PrivateKey, secret string, err error) {
	switch {
	case o.KeyEnv != "" && project.Variable(o.KeyEnv) == "", o.SecretEnv != "" && project.Variable(o.SecretEnv) == "":
		return nil, "", errors.New("the variable that --key-env or --secret-env names is not set; set it, and give its name, not its value")
	case strings.Contains(o.KeyFile, "PRIVATE KEY"):
		return nil, "", errors.New("--key takes a file; for a key in a variable, use --key-env NAME")
	case o.KeyFile == "" && o.KeyEnv == "" && o.SecretEnv == "":
		o.KeyEnv, o.SecretEnv = keyVariable, usualSecret
	}
	text := []byte(project.Variable(o.KeyEnv))
	if o.KeyFile != "" {
		if text, err = textfile.Read(o.KeyFile); err != nil {
			return nil, "", fmt.Errorf("cannot read the key: %w", err)
		}
	}
	if o.KeyFile != "" || len(text) > 0 {
		if key = parseKey(string(text)); key == nil {
			return nil, "", fmt.Errorf("%s does not hold an unencrypted Ed25519 private key in PKCS #8 form; make one with `goldtape sign --new-key FILE`", cmp.Or(o.KeyFile, o.KeyEnv))
		}
	}
	if secret = project.Variable(o.SecretEnv); secret == "" && key == nil {
		return nil, "", fmt.Errorf("there is nothing to sign with; pass --key FILE, or set %s or %s. `goldtape sign --new-key FILE` makes a key", keyVariable, usualSecret)
	} else if secret != "" && len(secret) < shortestSecret {
		return nil, "", fmt.Errorf("%s is short enough to be guessed; use %d or more random characters", o.SecretEnv, shortestSecret)
	}
	return key, secret, nil
}

// parseKey also takes \n for a line break, as stores of one-line secrets spell it.
func parseKey(text string) ed25519.PrivateKey {
	block, _ := pem.Decode([]byte(strings.ReplaceAll(text, `\n`, "\n")))
	if block == nil {
		return nil
	}
	parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
	key, _ := parsed.(ed25519.PrivateKey)
	return key
}

// VerifySignatures checks the corpus against its signatures, if it has any or the config
// requires one. With "" it reads goldtape.yaml, if there is one.
func VerifySignatures(configFile string) (corpus.Signatures, error) {
	c, err := project.LoadOptional(configFile)
	if err != nil {
		return corpus.Signatures{}, err
	}
	return project.Signatures(c)
}

const (
	keyVariable = "GOLDTAPE_SIGNING_KEY"
	// shortestSecret is a floor, since the signature lets anyone test guesses offline.
	shortestSecret = 16
)
