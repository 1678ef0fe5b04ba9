package harness

import (
	"context"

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
	f, err := newForker(p, p.config, parent, how)
	if err != nil {
		return nil, err
	}
	return f.fork(ctx)
}
