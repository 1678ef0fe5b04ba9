package config

import (
	"fmt"
	"slices"
	"strings"
)

// SwapAPI does what candidate.provider.api does, for a flag.
func (c *Config) SwapAPI(api string) error {
	switch p := c.Candidate.Provider; {
	case !slices.Contains(apis, api):
		return fmt.Errorf("--api is %q; write one of %s", api, strings.Join(apis, ", "))
	case p == nil:
		c.Candidate.Provider = &Provider{API: api}
		c.Candidate.Provider.inherit(c.Provider) // it has no credentials that could go astray
	case p.API != api:
		return fmt.Errorf("the config's candidate.provider may hold a key for another API; set candidate.provider.api to %s there, in place of --api", api)
	}
	return nil
}
