package change

import (
	"cmp"
	"slices"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// Between returns the parts in which two changes of one step differ. together says that
// both are asked of the same provider.
func Between(was, now Step, together bool) (parts Parts) {
	a, b := was.Request, now.Request
	if a.API != b.API {
		return Provider | was.Changed | now.Changed // nothing else can be compared
	}
	note := func(part Parts, differs bool) {
		if differs {
			parts |= part
		}
	}
	either := was.Changed | now.Changed
	note(Provider, !together)
	note(Model, a.Model != b.Model)
	note(Prompt, !jsonx.Equal(a.System, b.System))
	note(Tools, !jsonx.Equal(a.Tools, b.Tools))
	note(Params, !jsonx.Equal(a.Params, b.Params) || !jsonx.Equal(a.Transport, b.Transport))
	// A renamed tool shows in the messages too, and so may a prompt file.
	note(cmp.Or(either&(User|History), either&Tools, either&Prompt, User), !slices.EqualFunc(a.Messages, b.Messages, jsonx.Equal))
	return parts
}
