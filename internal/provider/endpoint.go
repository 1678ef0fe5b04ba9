package provider

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/goldtape/goldtape/internal/config"
)

const (
	officialHost  = "api.openai.com"
	usualVariable = "OPENAI_API_KEY"
	chatPath      = "/chat/completions"
)

// An endpoint is where calls go, and with which credentials.
type endpoint struct {
	// request is shared by all calls, which copy it and add a body.
	request *http.Request
	// name is the URL as errors show it.
	name string
	// keyFix says what to do about a refused key.
	keyFix string
	secrets
}

// newEndpoint fails with a *FatalError.
func newEndpoint(p config.Provider, getenv func(string) string) (endpoint, error) {
	request, err := http.NewRequest(http.MethodPost, cmp.Or(p.BaseURL, "https://"+officialHost+"/v1"), nil)
	if err != nil || request.URL.Host == "" || request.URL.Scheme != "http" && request.URL.Scheme != "https" {
		return endpoint{}, &FatalError{Cause: "base_url is not an http or https URL", Fix: "write one such as http://127.0.0.1:8080/v1"}
	}
	u := request.URL
	complete := func(path string) string { return strings.TrimSuffix(strings.TrimRight(path, "/"), chatPath) + chatPath }
	u.Path, u.RawPath = complete(u.Path), complete(u.EscapedPath())
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "goldtape")

	e := endpoint{request: request, name: public(u)}
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		raw := pair[strings.Index(pair, "=")+1:]
		plain, _ := url.QueryUnescape(raw)
		e.hide(raw, plain)
	}
	if u.User != nil {
		password, _ := u.User.Password()
		basic := base64.StdEncoding.EncodeToString([]byte(u.User.Username() + ":" + password))
		request.Header.Set("Authorization", "Basic "+basic)
		e.hide(u.User.Username(), password, basic)
	}
	variable := p.APIKeyEnv
	official := strings.EqualFold(u.Hostname(), officialHost)
	if variable == "" && (official || !p.NoUsualKey) {
		variable = usualVariable
	}
	if err := cmp.Or(e.setKey(variable, getenv), e.setHeaders(p.Headers, getenv)); err != nil {
		return endpoint{}, err
	}
	if official && request.Header.Get("Authorization") == "" {
		return endpoint{}, &FatalError{
			Cause: fmt.Sprintf("%s needs a key, and %s is not set", e.name, variable),
			Fix:   "set it, or point provider.base_url at another server",
		}
	}
	return e, nil
}

func (e *endpoint) setKey(variable string, getenv func(string) string) error {
	if variable == "" {
		e.keyFix = "name a key's variable in candidate.provider.api_key_env, since no key is passed on to another base_url"
		return nil
	}
	key := strings.TrimSpace(getenv(variable))
	if key == "" {
		e.keyFix = fmt.Sprintf("set %s, which is empty, to a key for this provider, or name another variable in api_key_env", variable)
		return nil
	}
	if strings.ContainsFunc(key, unicode.IsControl) {
		return &FatalError{Cause: variable + " holds a line break or another control character", Fix: "set it to the key alone"}
	}
	e.keyFix = fmt.Sprintf("set %s to a working key for this provider", variable)
	e.request.Header.Set("Authorization", "Bearer "+key)
	e.hide(key)
	return nil
}

var reference = regexp.MustCompile(`\$\{[^{}]+\}`)

func (e *endpoint) setHeaders(headers map[string]string, getenv func(string) string) (err error) {
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		value := reference.ReplaceAllStringFunc(headers[name], func(ref string) string {
			variable := ref[len("${") : len(ref)-len("}")]
			text := strings.TrimSpace(getenv(variable))
			if text == "" {
				err = &FatalError{Cause: fmt.Sprintf("the header %s names %s, which is not set", name, variable), Fix: "set it, or remove the header"}
			}
			e.hide(text)
			return text
		})
		if err != nil {
			return err
		}
		if strings.ContainsFunc(value, unicode.IsControl) {
			return &FatalError{Cause: fmt.Sprintf("the header %s holds a line break or another control character", name), Fix: "make its value one line"}
		}
		// A provider may echo the token of "Bearer TOKEN" alone.
		e.hide(value, value[strings.LastIndex(value, " ")+1:])
		e.request.Header.Set(name, value)
	}
	e.request.Host = cmp.Or(e.request.Header.Get("Host"), e.request.Host)
	if len(headers) > 0 {
		e.keyFix += ", and check the configured headers"
	}
	return nil
}

// public leaves out the parts of a URL that may hold credentials.
func public(u *url.URL) string { return u.Scheme + "://" + u.Host + u.EscapedPath() }
