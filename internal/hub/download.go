package hub

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/goldtape/goldtape/internal/retryafter"
)

const tries = 4

var errNotFound = errors.New("the server answered 404 Not Found")

type downloader struct {
	Options
	endpoint    *url.URL
	client      *http.Client
	done, total int64 // bytes in finished files, and in all of them
}

func newDownloader(o Options) (*downloader, error) {
	endpoint, err := url.Parse(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"))
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, errors.New("HF_ENDPOINT must be a URL that starts with https:// or http://")
	}
	o.Stall = cmp.Or(o.Stall, time.Minute)
	o.Pause = cmp.Or(o.Pause, 500*time.Millisecond)
	if o.Waiting == nil {
		o.Waiting = func(time.Duration) {}
	}
	if o.Progress == nil {
		o.Progress = func(int64, int64) {}
	}
	return &downloader{Options: o, endpoint: endpoint, client: &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment},
		// net/http itself would pass the token on to a subdomain or another port.
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			if len(via) >= 10 {
				return errors.New("too many redirects")
			}
			if next.URL.Scheme != endpoint.Scheme || next.URL.Host != endpoint.Host {
				next.Header.Del("Authorization")
			}
			return nil
		},
	}}, nil
}

// download gathers f beside path, where a later try or run can carry on, and renames it once it is right.
func (d *downloader) download(ctx context.Context, m Model, f File, path string) error {
	part, err := os.OpenFile(path+".part", os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	defer part.Close()
	err = d.retry(ctx, d.endpoint.JoinPath(m.Name, "resolve", m.Revision, f.Name), f, part)
	if errors.Is(err, errNotFound) { // a mirror may have only the latest
		err = d.retry(ctx, d.endpoint.JoinPath(m.Name, "resolve", "main", f.Name), f, part)
	}
	if err != nil {
		return err
	}
	if err := errors.Join(part.Sync(), part.Close()); err != nil {
		return err
	}
	d.done += f.Size
	return os.Rename(part.Name(), path)
}

// try completes part and checks it. Wrong content is thrown away.
func (d *downloader) try(ctx context.Context, from *url.URL, f File, part *os.File) error {
	have, err := part.Seek(0, io.SeekEnd)
	if err != nil {
		return backoff.Permanent(err)
	}
	if have < f.Size {
		if err := d.receive(ctx, from, f, part, have); err != nil {
			return err
		}
	}
	sum := sha256.New()
	if _, err := io.Copy(sum, io.NewSectionReader(part, 0, f.Size+1)); err != nil {
		return backoff.Permanent(err)
	}
	got := hex.EncodeToString(sum.Sum(nil))
	if got == f.SHA256 {
		return nil
	}
	err = errors.Join(fmt.Errorf("its SHA-256 is %s, not the pinned %s", got, f.SHA256), part.Truncate(0))
	if have > 0 {
		return err // the fault may have been in the old part
	}
	return backoff.Permanent(err)
}

// receive writes the file to part from byte have on, and stops once it is longer than it should be.
func (d *downloader) receive(ctx context.Context, from *url.URL, f File, part *os.File, have int64) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(d.Stall, func() { cancel(fmt.Errorf("the server sent nothing for %s", d.Stall)) })
	defer stall.Stop()

	resp, err := d.get(ctx, from, have)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer resp.Body.Close()
	switch status := resp.StatusCode; {
	case status == http.StatusOK:
		have = 0
		if err := part.Truncate(0); err != nil {
			return backoff.Permanent(err)
		}
	case status == http.StatusPartialContent:
	case status == http.StatusRequestedRangeNotSatisfiable:
		return errors.Join(errors.New("the file is shorter than the pinned one"), part.Truncate(0))
	case status >= 500 || status == http.StatusRequestTimeout || status == http.StatusTooManyRequests:
		return d.busy(resp)
	case status == http.StatusNotFound:
		return backoff.Permanent(errNotFound)
	case status == http.StatusUnauthorized:
		return backoff.Permanent(fmt.Errorf("the server answered %s (check HF_TOKEN, or unset it)", resp.Status))
	default:
		return backoff.Permanent(fmt.Errorf("the server answered %s", resp.Status))
	}

	buf := make([]byte, 256<<10)
	for have <= f.Size {
		stall.Reset(d.Stall)
		n, err := resp.Body.Read(buf)
		if _, err := part.WriteAt(buf[:n], have); err != nil {
			return backoff.Permanent(err)
		}
		have += int64(n)
		d.Progress(d.done+min(have, f.Size), d.total)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
	}
	return nil
}

func (d *downloader) get(ctx context.Context, from *url.URL, offset int64) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, from.String(), nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", "goldtape")
	if token := strings.TrimSpace(os.Getenv("HF_TOKEN")); token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	if offset > 0 {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	resp, err := d.client.Do(req)
	// After a redirect the error would quote a long, signed URL.
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return resp, err
}

func (d *downloader) retry(ctx context.Context, from *url.URL, f File, part *os.File) error {
	_, err := backoff.Retry(ctx,
		func() (struct{}, error) { return struct{}{}, d.try(ctx, from, f, part) },
		backoff.WithBackOff(&backoff.ExponentialBackOff{InitialInterval: d.Pause, MaxInterval: time.Minute, Multiplier: 2}),
		backoff.WithMaxTries(tries), backoff.WithMaxElapsedTime(0))
	if err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("downloading %s: %w", from.Redacted(), err))
	}
	return nil
}

// busy returns the error that has the next try wait as long as the server asks.
func (d *downloader) busy(resp *http.Response) error {
	err := fmt.Errorf("the server answered %s", resp.Status)
	wait, asked := retryafter.Asked(resp.Header)
	if !asked && resp.StatusCode == http.StatusTooManyRequests {
		wait = retryafter.Reset(resp.Header)
	}
	switch {
	case wait > retryafter.Longest:
		return backoff.Permanent(fmt.Errorf("%w, and asks for a wait of %v; try again then, or set HF_TOKEN", err, wait))
	case wait > 0:
		d.Waiting(wait)
		return fmt.Errorf("%w (%w)", err, &backoff.RetryAfterError{Duration: wait})
	}
	return err
}
