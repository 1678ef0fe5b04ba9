package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/harness"
)

func (a *app) signCommand() *cobra.Command {
	var o harness.SignOptions
	var newKey string
	cmd := &cobra.Command{
		Use:   "sign",
		Short: "Vouch for the goldens as they are now",
		Long: `Writes signatures.txt in the corpus, for verify and check to compare the traces with.
With no flag, it signs with whichever are set of GOLDTAPE_SIGNING_KEY and the shared
secret: the config's signatures.secret_env, or GOLDTAPE_SIGNING_SECRET.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("new-key") {
				return a.newKey(newKey)
			}
			o.Config = a.config
			return a.sign(o)
		},
	}
	cmd.Flags().StringVar(&o.KeyFile, "key", "", "sign with the Ed25519 private key in `FILE`")
	cmd.Flags().StringVar(&o.KeyEnv, "key-env", "", "sign with the private key in the variable `NAME`")
	cmd.Flags().StringVar(&o.SecretEnv, "secret-env", "", "sign with the shared secret in the variable `NAME`")
	cmd.Flags().StringVar(&newKey, "new-key", "", "write a new private key to `FILE`, print its public key, and sign nothing")
	cmd.MarkFlagsMutuallyExclusive("key", "key-env", "new-key")
	cmd.MarkFlagsMutuallyExclusive("secret-env", "new-key")
	return cmd
}

func (a *app) newKey(file string) error {
	if file == "" {
		return errors.New("name the file for the new key: goldtape sign --new-key FILE")
	}
	public, err := harness.NewKey(file)
	if err != nil {
		return err
	}
	a.say("%s", public)
	a.warn("The private key is in %s; keep it out of git. List the public key under signatures.keys in goldtape.yaml.", file)
	return nil
}

func (a *app) sign(o harness.SignOptions) error {
	done, err := harness.Sign(o)
	if err != nil {
		return err
	}
	for _, change := range done.Changes {
		a.say("%v", change)
	}
	a.say("Traces signed: %d. %s holds the signature of %s.", done.Traces, done.File, strings.Join(done.Signers, ", "))
	for _, signer := range done.Dropped {
		a.warn("The signature of %s was of other content, and is removed.", signer)
	}
	if done.Unlisted {
		a.warn("No signer is listed under signatures in the config, so verify and check will fail.")
	}
	return nil
}
