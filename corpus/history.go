package corpus

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"
)

// A history finds the earlier step that shares the most messages with each new one. It
// is a trie of every request and its reply, whose root is node 0.
type history struct {
	children map[edge]int
	// maker is the step that first reached each node.
	maker []int
	// walked holds the nodes along each backing array, by its first element. Steps that
	// share one are not compared again, which keeps a long trace linear.
	walked map[*jsontext.Value][]int
	latest map[string]int
	steps  int
}

type edge struct {
	parent  int
	message string
}

func newHistory() *history {
	return &history{children: map[edge]int{}, maker: []int{0}, walked: map[*jsontext.Value][]int{}, latest: map[string]int{}}
}

// add takes the next step. It returns the step that it continues, or 0, and how many
// messages of that one's request and reply it keeps.
func (h *history) add(s Step) (from, keep int) {
	h.steps++
	messages, node := s.Request.Messages, 0
	if len(messages) > 0 {
		path := h.walked[&messages[0]]
		for len(path) < len(messages) {
			if len(path) > 0 {
				node = path[len(path)-1]
			}
			path = append(path, h.child(node, messages[len(path)]))
		}
		h.walked[&messages[0]], node = path, path[len(messages)-1]
		for keep = len(messages); keep > 0 && h.maker[path[keep-1]] == h.steps; {
			keep--
		}
		if keep > 0 {
			from = h.maker[path[keep-1]]
		}
	}
	for _, m := range s.Response.Messages {
		node = h.child(node, m)
	}
	// With no message in common, the agent's last step is likeliest to share the rest.
	from = cmp.Or(from, h.latest[s.Agent], h.steps-1)
	h.latest[s.Agent] = h.steps
	return from, keep
}

func (h *history) child(parent int, message jsontext.Value) int {
	node, ok := h.children[edge{parent, string(message)}]
	if !ok {
		node, h.maker = len(h.maker), append(h.maker, h.steps)
		h.children[edge{parent, string(message)}] = node
	}
	return node
}
