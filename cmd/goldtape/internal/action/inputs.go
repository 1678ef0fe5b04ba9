package action

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"
)

// inputs are the inputs of action.yml, and the job's matrix as JSON.
type inputs struct {
	Directory, Config, Name, Args, Setup, Shard, Matrix string
	TrustBase, Explain, Reuse, Memory, Merge, Comment   bool
}

// ownFlags are those that the Action sets, and relies on.
var ownFlags = []string{"-C", "--directory", "--config", "--json", "--junit", "--markdown", "--html", "--journal", "--shard", "--reuse"}

// read takes the inputs from the environment, and returns the words of args.
func (in *inputs) read() (extra []string, err error) {
	get := func(name string) string {
		return strings.TrimSpace(os.Getenv("INPUT_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))))
	}
	on := func(name string) bool {
		value, problem := strconv.ParseBool(get(name))
		if problem != nil {
			err = errors.Join(err, fmt.Errorf("the input %s is %q; make it true or false", name, get(name)))
		}
		return value
	}
	*in = inputs{
		Directory: filepath.Clean(get("working-directory")), Config: get("config"), Name: get("name"), Args: get("args"),
		Setup: get("setup"), Shard: get("shard"), Matrix: get("matrix"),
		TrustBase: on("trust-base"), Explain: on("explain"), Reuse: on("reuse"), Memory: on("memory"), Merge: on("merge"), Comment: on("comment"),
	}
	if err != nil {
		return nil, err
	}
	if in.Merge && in.Shard != "" {
		return nil, errors.New("the inputs shard and merge are both set; merge in a job of its own")
	}
	if extra, err = shellquote.Split(in.Args); err != nil {
		return nil, fmt.Errorf("the input args: %w; quote it as for a shell", err)
	}
	for _, word := range extra {
		switch flag, _, _ := strings.Cut(word, "="); {
		case slices.Contains(ownFlags, flag):
			return nil, fmt.Errorf("the input args holds %s, which is the Action's to set; leave it out", flag)
		case flag == "--dry-run" || flag == "--remember" || flag == "--help" || flag == "-h":
			return nil, fmt.Errorf("the input args holds %s, which gives no verdict; leave it out", flag)
		}
	}
	return extra, nil
}
