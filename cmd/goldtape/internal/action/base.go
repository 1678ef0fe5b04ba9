package action

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// base returns the commit that the run's change starts from, and deepens the checkout until
// it is there. It is "" if the event has no such commit. A checkout that lacks the change
// is an error, since it would pass for a change that touches nothing.
func (r *workflowRun) base(ctx context.Context, c *checkout) (string, error) {
	switch {
	case r.Event == "pull_request_target" && r.outsider() != "":
		return "", fmt.Errorf("pull_request_target would give your secrets to a config and commands from %s; use pull_request", r.outsider())
	case r.PullRequest != nil:
		return r.pullBase(ctx, c)
	case r.Event != "merge_group" && r.Event != "push":
		return "", nil
	case !c.holds(ctx, r.SHA):
		return "", fmt.Errorf("the checkout does not hold %.12s, which this run is for; leave `ref` out of actions/checkout", r.SHA)
	case r.Event == "merge_group":
		return mustFork(ctx, c, r.MergeGroup.Base, r.SHA)
	}
	return r.pushBase(ctx, c)
}

func (r *workflowRun) pullBase(ctx context.Context, c *checkout) (string, error) {
	pull := r.PullRequest
	// The payload's base may be older than what GitHub merged with, so the merge is asked.
	for _, merge := range []string{"HEAD", r.SHA} {
		if parents := c.parents(ctx, merge); len(parents) == 2 && parents[1] == pull.Head.SHA && c.holds(ctx, merge) {
			commit, err := c.git(ctx, nil, "rev-parse", merge)
			if err != nil {
				return "", err
			}
			return mustFork(ctx, c, parents[0], commit)
		}
	}
	if !c.holds(ctx, pull.Head.SHA) {
		return "", fmt.Errorf("the checkout does not hold %.12s, the pull request's head; give actions/checkout `ref: ${{ github.event.pull_request.head.sha }}`, or on pull_request no ref", pull.Head.SHA)
	}
	return mustFork(ctx, c, pull.Base.SHA, pull.Head.SHA)
}

// pushBase goes by the old tip only on the default branch. On another, any further push
// would turn a harmful change green.
func (r *workflowRun) pushBase(ctx context.Context, c *checkout) (string, error) {
	if r.Ref == "refs/heads/"+r.Repo.DefaultBranch {
		if strings.Trim(r.Before, "0") == "" {
			return "", nil
		}
		// After a force push the old tip may be gone. After a rewind it leads back to the new one.
		if base, err := c.fork(ctx, r.Before, r.SHA); err == nil && base != r.SHA {
			return base, nil
		}
		return "", nil
	}
	tip, err := c.branch(ctx, r.Repo.DefaultBranch)
	if err != nil {
		return "", fetchFailed(err)
	}
	base, err := c.fork(ctx, tip, r.SHA)
	return base, fetchFailed(err)
}

func mustFork(ctx context.Context, c *checkout, tip, head string) (string, error) {
	base, err := c.fork(ctx, tip, head)
	if err == nil && base == "" {
		return "", errors.New("the change shares no history with its base; rebase it")
	}
	return base, fetchFailed(err)
}

func fetchFailed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot fetch the base: %w; give the job `contents: read`, or actions/checkout `fetch-depth: 0`", err)
}
