package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	// GitHub refuses more than 65,536 characters. These are in bytes, which are never fewer.
	longest  = 65_000
	shortest = 2000
	tries    = 4
	pageSize = 100
	// workflowBot is the author of what is written with a workflow's own token.
	workflowBot = "github-actions[bot]"
)

// A Comment is what one run has to say on a pull request.
type Comment struct {
	Pull int
	// Head is the pull request's commit that the run is about.
	Head string
	// Key tells this comment from other checks' there. It is one word.
	Key          string
	Run, Attempt int64
	// Quiet means that it is worth an update, but not a new comment.
	Quiet bool
	// Body returns the text in at most that many bytes.
	Body func(limit int) string
}

// A posted is a comment as GitHub holds it.
type posted struct {
	ID   int64  `json:"id"`
	URL  string `json:"html_url"`
	Body string `json:"body"`
	User user   `json:"user"`
}

type user struct {
	ID    int64  `json:"id"`
	Login string `json:"login"`
}

// A comment's first line marks it as ours, and says which run wrote it.
const stamp = "<!-- goldtape key=%s run=%d attempt=%d -->\n"

func (p *posted) stamp() (key string, run, attempt int64) {
	if _, err := fmt.Sscanf(p.Body, stamp, &key, &run, &attempt); err != nil {
		return "", 0, 0
	}
	return key, run, attempt
}

// Keep writes the comment in place of the token's earlier one with the same key. It returns
// its address, or "" if it was not needed or a newer run has taken over.
func (c *Client) Keep(ctx context.Context, comment Comment) (string, error) {
	if c.Token == "" {
		return "", ErrForbidden
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = c.Pause
	// Each try looks again, since a write whose answer was lost may have been made.
	return backoff.Retry(ctx, func() (string, error) {
		url, err := c.keep(ctx, comment)
		switch r, refused := errors.AsType[*refusal](err); {
		case !refused:
		case denied(err):
			err = backoff.Permanent(fmt.Errorf("%w: %w", ErrForbidden, err))
		case statusOf(err)/100 == 4 || r.wait > time.Minute:
			err = backoff.Permanent(err)
		case r.wait > 0:
			err = errors.Join(err, &backoff.RetryAfterError{Duration: r.wait})
		}
		return url, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(tries))
}

func (c *Client) keep(ctx context.Context, comment Comment) (string, error) {
	old, err := c.find(ctx, comment)
	if err != nil {
		return "", err
	}
	method, url := http.MethodPost, c.url("/issues/%d/comments", comment.Pull)
	if old != nil {
		if _, run, attempt := old.stamp(); run > comment.Run || run == comment.Run && attempt > comment.Attempt {
			return "", nil
		}
		method, url = http.MethodPatch, c.url("/issues/comments/%d", old.ID)
	} else if comment.Quiet || c.moved(ctx, comment) {
		return "", nil
	}
	first := fmt.Sprintf(stamp, comment.Key, comment.Run, comment.Attempt)
	for limit := longest; ; {
		var written posted
		body := first + comment.Body(limit-len(first))
		err := c.do(ctx, method, url, map[string]string{"body": body}, &written)
		if statusOf(err) != http.StatusUnprocessableEntity || limit == shortest {
			return written.URL, err
		}
		limit = max(min(limit, len(body))/2, shortest)
	}
}

// find goes by the author too, since anyone can write a stamp.
func (c *Client) find(ctx context.Context, wanted Comment) (*posted, error) {
	ours, err := c.author(ctx)
	if err != nil {
		return nil, err
	}
	for page := 1; ; page++ {
		var comments []posted
		if err := c.do(ctx, http.MethodGet, c.url("/issues/%d/comments?per_page=%d&page=%d", wanted.Pull, pageSize, page), nil, &comments); err != nil {
			return nil, err
		}
		for _, comment := range comments {
			if key, _, _ := comment.stamp(); key == wanted.Key && ours(comment.User) {
				return &comment, nil
			}
		}
		if len(comments) < pageSize {
			return nil, nil
		}
	}
}

// author asks GraphQL whose the token is, since REST's /user refuses a workflow's or an app's.
func (c *Client) author(ctx context.Context) (func(user) bool, error) {
	var reply struct {
		Data struct {
			Viewer struct {
				ID int64 `json:"databaseId"`
			} `json:"viewer"`
		} `json:"data"`
	}
	err := c.do(ctx, http.MethodPost, c.GraphQL, map[string]string{"query": "{viewer{databaseId}}"}, &reply)
	if id := reply.Data.Viewer.ID; id != 0 {
		return func(u user) bool { return u.ID == id }, nil
	}
	if denied(err) {
		err = nil
	}
	return func(u user) bool { return u.Login == workflowBot }, err
}

// moved reports a later push, whose run may have had nothing to say and so left no stamp.
func (c *Client) moved(ctx context.Context, comment Comment) bool {
	var pull struct {
		Head struct {
			SHA string `json:"sha"`
		} `json:"head"`
	}
	return c.do(ctx, http.MethodGet, c.url("/pulls/%d", comment.Pull), nil, &pull) == nil && pull.Head.SHA != comment.Head
}
