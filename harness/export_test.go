package harness

import (
	"context"

	"github.com/goldtape/goldtape/harness/internal/fork"
	"github.com/goldtape/goldtape/harness/result"
)

// ForkLiveBefore forks as Blame does.
func ForkLiveBefore(ctx context.Context, o ForkOptions) (*result.Forked, error) {
	p, parent, err := o.open()
	if err != nil {
		return nil, err
	}
	how := o.options("")
	how.LiveBefore = true
	f, err := fork.New(p, p.Config, parent, how)
	if err != nil {
		return nil, err
	}
	return f.Run(ctx)
}
