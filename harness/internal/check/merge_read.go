package check

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/goldtape/goldtape/harness/internal/plan"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/textfile"
)

// A savedShard is a shard's result as it was read from a file.
type savedShard struct {
	result.Result
	file  string
	state shardState
}

// A notShard is a file that a folder may hold beside the results.
type notShard struct{ error }

// readShards returns every shard of one run, in order.
func readShards(paths []string) (shards []savedShard, _ error) {
	var passedOver error
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read a shard's result: %w", err)
		}
		// The separator lets the walk into a folder that is named by a link.
		root := path
		if info.IsDir() {
			root += string(filepath.Separator)
		}
		err = filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
			named := file == root
			if err != nil || entry.IsDir() || !named && filepath.Ext(file) != ".json" {
				return err
			}
			shard, err := readShard(file)
			if _, other := errors.AsType[notShard](err); other && !named {
				if strings.HasPrefix(entry.Name(), "result") {
					passedOver = cmp.Or(passedOver, err)
				}
				return nil
			}
			shards = append(shards, shard)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if err := checkShards(shards); err != nil {
		return nil, errors.Join(err, passedOver)
	}
	return shards, nil
}

func readShard(file string) (savedShard, error) {
	s := savedShard{file: file}
	text, err := textfile.Read(file)
	if err != nil {
		return s, err
	}
	switch err := jsonx.Unmarshal(text, &s.Result); {
	case strings.TrimSpace(string(text)) == "":
		return s, notShard{fmt.Errorf("%s is empty, so its check did not start or did not end; see that job's log", file)}
	case err != nil:
		return s, notShard{fmt.Errorf("%s is not the whole output of `goldtape check --shard I/N --json`: %w", file, err)}
	case s.Shard == nil && s.Exit == result.ExitError && len(s.Traces) == 0:
		return s, notShard{fmt.Errorf("%s holds no verdict: %s", file, s.Summary)}
	case s.Shard == nil:
		return s, notShard{fmt.Errorf("%s is not a shard's result; write one with `goldtape check --shard I/N --json`", file)}
	}
	if err := jsonx.Unmarshal(s.Shard.State, &s.state); s.state.Format > shardFormat {
		return s, fmt.Errorf("%s was written by a later goldtape; merge with the version that checked", file)
	} else if err != nil || !s.sound() {
		return s, fmt.Errorf("%s is damaged; check that shard again", file)
	}
	return s, nil
}

func (s savedShard) sound() bool {
	shard, state := s.Shard, s.state
	return state.Format >= 1 && shard.Index >= 1 && shard.Index <= shard.Count && shard.Count <= plan.MaxShards &&
		strings.Trim(state.Pairs, "0123") == "" && state.Corpus.FalseAlarm > 0
}

// checkShards sorts them too.
func checkShards(shards []savedShard) error {
	if len(shards) == 0 {
		return errors.New("found no shard's result; write each with `goldtape check --shard I/N --json > FILE.json`, and name those files or their folder")
	}
	slices.SortStableFunc(shards, func(a, b savedShard) int { return a.Shard.Index - b.Shard.Index })
	first, found := shards[0], map[int]string{}
	for _, s := range shards {
		switch earlier, repeated := found[s.Shard.Index]; {
		case s.Shard.Count != first.Shard.Count:
			return fmt.Errorf("%s is one of %d shards and %s one of %d; give every job the same N in --shard I/N", first.file, first.Shard.Count, s.file, s.Shard.Count)
		case s.Shard.Run != first.Shard.Run:
			return fmt.Errorf("%s and %s are not of one run: the commit, goldens, candidate, config or flags differ; remove old results, and check every shard alike", first.file, s.file)
		case repeated:
			return fmt.Errorf("shard %d is there twice, in %s and %s; keep one", s.Shard.Index, earlier, s.file)
		}
		found[s.Shard.Index] = s.file
	}
	var missing []string
	for index := 1; index <= first.Shard.Count; index++ {
		if found[index] == "" {
			missing = append(missing, strconv.Itoa(index))
		}
	}
	if missing != nil {
		return fmt.Errorf("no result for shard %s of %d, so part of the corpus was not checked; run that job again", strings.Join(missing, ", "), first.Shard.Count)
	}
	return nil
}
