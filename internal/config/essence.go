package config

import "encoding/json"

// Essence returns the settings that bear on a verdict, in a form that is the same in any
// checkout. It leaves out budgets, pace, line numbers and the names of files, so the caller
// must account for what those files hold.
func (c *Config) Essence() ([]byte, error) {
	e := *c
	e.Dir, e.Corpus, e.Semantic.ModelDir = "", "", ""
	e.Candidate.Prompts, e.Candidate.User, e.Candidate.Tools = nil, "", ""
	e.Gate.MaxCalls, e.Gate.MaxTokens, e.Gate.MaxCost, e.Gate.Prices = 0, 0, 0, nil
	e.Provider = e.Provider.unpaced()
	if p := e.Candidate.Provider; p != nil {
		e.Candidate.Provider = new(p.unpaced())
	}
	return json.Marshal([]any{e, c.JudgeProvider().unpaced(), c.EmbeddingsProvider().unpaced()})
}

func (p Provider) unpaced() Provider {
	vendors := map[string]Provider{}
	for name, vendor := range p.Vendors {
		vendors[name] = vendor.unpaced()
	}
	p.Vendors, p.Concurrency, p.Timeout, p.Tries = vendors, 0, 0, 0
	return p
}
