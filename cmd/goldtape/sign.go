package main

import (
	"errors"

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
	a.print.Say("%s", public)
	a.print.Warn("The private key is in %s; keep it out of git. List the public key under signatures.keys in goldtape.yaml.", file)
	return nil
}

func (a *app) sign(o harness.SignOptions) error {
	done, err := harness.Sign(o)
	if err != nil {
		return err
	}
	a.print.Signed(done)
	return nil
}
