package harness

import (
	"context"
	"errors"

	"github.com/goldtape/goldtape/internal/config"
)

// A base is the commit whose requests are the baseline. A nil one stands for the recording.
type base struct {
	Base
	// touched lists the files that differ from the working tree's, with forward slashes and
	// from the config's folder.
	touched []string
}

func (o *CheckOptions) loadWithBase(context.Context) (*config.Config, error) {
	if o.Base != "" {
		return nil, errors.New("--base is not built yet")
	}
	return o.load()
}

func (b *base) close()            {}
func (b *base) redirect(*sampler) {}
func (b *base) report() *Base     { return nil }
