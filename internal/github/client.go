// Package github keeps one comment on a pull request up to date, through GitHub's API, and
// spells annotations. It imports only plain from this module.
package github

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// ErrForbidden means that the token may not write comments.
var ErrForbidden = errors.New("the token may not comment")

// A Client speaks for one token in one repository. It makes its five requests itself,
// since an SDK for the whole API would be compiled by every run with a cold cache.
type Client struct {
	// REST and GraphQL are the addresses of the two APIs, and Repository is OWNER/NAME.
	REST, GraphQL, Repository, Token string
	// Pause is the wait before a second try; later waits are longer.
	Pause time.Duration
}

// A refusal is an answer with a status other than 2xx.
type refusal struct {
	status  int
	message string
	// limited means that a rate limit is the cause, and wait is how long GitHub asks for.
	limited bool
	wait    time.Duration
}

func (r *refusal) Error() string { return fmt.Sprintf("GitHub answered %d: %s", r.status, r.message) }

// statusOf is zero unless GitHub refused a request for a reason other than its rate limits.
func statusOf(err error) int {
	if r, ok := errors.AsType[*refusal](err); ok && !r.limited {
		return r.status
	}
	return 0
}

// denied includes 404, which is what GitHub says of all that a token may not see.
func denied(err error) bool {
	return statusOf(err) == http.StatusForbidden || statusOf(err) == http.StatusNotFound
}

// url is that of a path under the repository.
func (c *Client) url(format string, args ...any) string {
	return strings.TrimSuffix(c.REST, "/") + "/repos/" + c.Repository + fmt.Sprintf(format, args...)
}

// do sends body as JSON unless it is nil, and reads the answer into reply.
func (c *Client) do(ctx context.Context, method, url string, body, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	var sent bytes.Buffer
	if body != nil {
		if err := json.MarshalWrite(&sent, body, jsontext.AllowInvalidUTF8(true)); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, url, &sent)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.Token)
	request.Header.Set("Accept", "application/vnd.github+json")
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "goldtape")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return refusalOf(response)
	}
	return json.UnmarshalRead(response.Body, reply, jsontext.AllowInvalidUTF8(true))
}

func refusalOf(response *http.Response) *refusal {
	body := struct {
		Message string `json:"message"`
	}{http.StatusText(response.StatusCode)}
	_ = json.UnmarshalRead(io.LimitReader(response.Body, 1<<16), &body) // a proxy's page has only its status
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return &refusal{
		status: response.StatusCode, message: body.Message, wait: time.Duration(seconds) * time.Second,
		// A rate limit may come as a 403, as a missing permission does.
		limited: response.StatusCode == http.StatusTooManyRequests || strings.Contains(body.Message, "rate limit"),
	}
}
