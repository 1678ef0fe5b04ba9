package provider

import (
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/goldtape/goldtape/internal/config"
)

// A KeyGuard keeps a base_url, which every vendor's calls go to, from getting every vendor's
// key. All the clients or proxies of one command share one. The zero value is ready.
type KeyGuard struct {
	// granted holds, by host, the first key that went there with nothing to vouch for it.
	granted sync.Map
}

type grant struct{ vendor, key string }

// Allows reports whether a key that comes with a vendor's call may go to an address.
func (g *KeyGuard) Allows(p config.Provider, vendor string, to *url.URL, key string, getenv func(string) string) bool {
	own := p.Vendors[vendor]
	switch host := owner(to); {
	case host == vendor, p.BaseURL == "", own.BaseURL != "" && own.BaseURL != p.BaseURL:
		return true // the address is this vendor's alone
	case own.APIKeyEnv != "" && own.APIKeyEnv != p.APIKeyEnv, p.APIKeyEnv != "" && key == strings.TrimSpace(getenv(p.APIKeyEnv)):
		return true
	case host != "": // the other vendors serve OpenAI's API too, for their own keys
		return slices.Contains(usualKeys(host, getenv), key) || vendor == openAI && !slices.Contains(usualKeys(vendor, getenv), key) && !isOpenAIKey(key)
	case pointsAt(vendor, to, getenv):
		return true
	}
	for other := range vendors {
		if keys := usualKeys(other, getenv); pointsAt(other, to, getenv) && len(keys) > 0 {
			return slices.Contains(keys, key)
		}
	}
	first, _ := g.granted.LoadOrStore(to.Host, grant{vendor, key})
	return first.(grant).vendor == vendor || first.(grant).key == key
}

// Withheld says why a vendor's calls carry no key, and how to give them one.
func Withheld(vendor string) string {
	return "base_url gets only one vendor's key, so calls in the API of " + vendor + " carry none; name the key that it takes in provider.api_key_env, " +
		"or give each vendor a sub-section of provider, with its own base_url or api_key_env"
}

// usualKeys returns the values of a vendor's variables that are set.
func usualKeys(vendor string, getenv func(string) string) (values []string) {
	for _, k := range vendors[vendor].keys {
		if value := strings.TrimSpace(getenv(k.variable)); value != "" {
			values = append(values, value)
		}
	}
	return values
}

// pointsAt reports whether the vendor's SDK would call this host by itself.
func pointsAt(vendor string, to *url.URL, getenv func(string) string) bool {
	address, _ := addressOf(vendor, getenv)
	u, err := url.Parse(address)
	return err == nil && strings.EqualFold(u.Host, to.Host)
}

// Guarded makes a client that has made no call yet share a guard with others, and returns it.
func (c *Client) Guarded(g *KeyGuard) *Client {
	c.router.guard = g
	return c
}

// IsAzure reports whether the config's base_url is where calls in the way of Azure go.
func IsAzure(p config.Provider) bool {
	u, err := url.Parse(p.BaseURL)
	if err != nil || p.BaseURL == "" || strings.Contains(u.Path, "/deployments/") {
		return false
	}
	// A candidate's own server is another provider, unless its address says otherwise.
	path := strings.Trim(u.Path, "/")
	return path == "openai" || strings.HasSuffix(u.Hostname(), ".azure.com") || path == "" && !p.NoUsualKey && owner(u) == ""
}

// isOpenAIKey knows one that goldtape's own environment lacks, as from a program's .env file.
func isOpenAIKey(key string) bool {
	return strings.HasPrefix(key, "sk-") && !strings.HasPrefix(key, "sk-ant-")
}
