package translate

import (
	"slices"
)

// settleChoice drops what the choice says about tools that are not in the request, which
// every API refuses.
func (f *form) settleChoice() {
	named := len(f.choice.names)
	f.choice.names = slices.DeleteFunc(f.choice.names, func(name string) bool {
		return !slices.ContainsFunc(f.tools, func(t tool) bool { return t.name == name })
	})
	if len(f.choice.names) < named || len(f.tools) == 0 && f.choice.mode == modeRequired {
		f.lose("the choice of a tool that could not be carried over was left out")
		if len(f.choice.names) == 0 {
			f.choice = choice{}
		}
	}
	if len(f.tools) == 0 {
		f.choice, f.serial = choice{}, nil
	}
	if len(f.choice.names) == len(f.tools) && f.choice.forced() == "" {
		f.choice.names = nil
	}
}

// forced returns the one tool that the model must call, or "".
func (c choice) forced() string {
	if c.mode == modeRequired && len(c.names) == 1 {
		return c.names[0]
	}
	return ""
}

// narrowTools is for APIs that cannot limit the choice to some of the tools.
func (f *form) narrowTools() {
	if len(f.choice.names) == 0 {
		return
	}
	f.lose("tools outside the list of allowed tools were left out, in place of that list")
	f.tools = slices.DeleteFunc(f.tools, func(t tool) bool { return !slices.Contains(f.choice.names, t.name) })
	f.choice.names = nil
}

func (f *form) loseChoice() { f.lose("a tool choice with no equivalent was left out") }
