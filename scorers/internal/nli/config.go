package nli

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/textfile"
)

// config is what the encoder needs of config.json.
type config struct {
	Type         string            `json:"model_type"`
	Activation   string            `json:"hidden_act"`
	PositionType string            `json:"position_embedding_type"`
	Hidden       int               `json:"hidden_size"`
	Intermediate int               `json:"intermediate_size"`
	Heads        int               `json:"num_attention_heads"`
	Layers       int               `json:"num_hidden_layers"`
	Positions    int               `json:"max_position_embeddings"`
	Vocabulary   int               `json:"vocab_size"`
	TokenTypes   int               `json:"type_vocab_size"`
	Pad          int               `json:"pad_token_id"`
	Epsilon      float64           `json:"layer_norm_eps"`
	Labels       map[string]string `json:"id2label"`

	contradiction, entailment, neutral int // which output is which
}

// firstPosition is where RoBERTa starts to count.
func (c config) firstPosition() int { return c.Pad + 1 }

func (c config) maxTokens() int { return c.Positions - c.firstPosition() }

func readConfig(path string) (config, error) {
	// The defaults are those of transformers' RobertaConfig.
	c := config{Activation: "gelu", PositionType: "absolute", TokenTypes: 2, Pad: 1, Epsilon: 1e-12}
	if err := readJSON(path, &c); err != nil {
		return c, err
	}
	c.contradiction, c.entailment, c.neutral = c.output("contradiction"), c.output("entailment"), c.output("neutral")
	switch {
	case c.Type != "roberta":
		return c, fmt.Errorf(`%s: model_type is %q, and only "roberta" can be run`, path, c.Type)
	case c.Activation != "gelu":
		return c, fmt.Errorf(`%s: hidden_act is %q, and only "gelu" can be run`, path, c.Activation)
	case c.PositionType != "absolute":
		return c, fmt.Errorf(`%s: position_embedding_type is %q, and only "absolute" can be run`, path, c.PositionType)
	case min(c.Hidden, c.Intermediate, c.Heads, c.Layers, c.Vocabulary, c.TokenTypes) < 1 || c.Pad < 0 || c.Hidden%c.Heads != 0 || c.maxTokens() < 16:
		return c, fmt.Errorf("%s: the model's sizes are missing or do not fit together", path)
	case len(c.Labels) != 3 || min(c.contradiction, c.entailment, c.neutral) < 0:
		return c, fmt.Errorf("%s: id2label must name outputs 0 to 2 contradiction, entailment and neutral, in any order, and has %q",
			path, slices.Sorted(maps.Values(c.Labels)))
	}
	return c, nil
}

func (c config) output(label string) int {
	for i := range 3 {
		if strings.EqualFold(c.Labels[strconv.Itoa(i)], label) {
			return i
		}
	}
	return -1
}

func readJSON(path string, into any) error {
	data, err := textfile.Read(path)
	if err != nil {
		return err
	}
	if err := jsonx.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
