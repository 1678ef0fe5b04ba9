package main

import (
	"cmp"
	"regexp"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// releaseTag and releaseCommit are set by .ci/release.sh, with the linker's -X.
var releaseTag, releaseCommit string

// A buildStamp says which goldtape this is.
type buildStamp struct {
	Version string `json:"version"`
	Commit  string `json:"commit,omitempty"`
	// Modified is set if the checkout had edits that were not committed.
	Modified bool          `json:"modified,omitzero"`
	Go       string        `json:"go"`
	Platform string        `json:"platform"`
	Formats  storedFormats `json:"formats"`
}

// storedFormats holds the versions that this release writes. Their own packages are out
// of this one's reach, so testdata/script/version.txtar holds them to the files written.
type storedFormats struct {
	Config     int `json:"config"`
	Trace      int `json:"trace"`
	Samples    int `json:"samples"`
	Signatures int `json:"signatures"`
}

func (a *app) versionCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print the version, the build and the file formats",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			s := currentStamp()
			if a.print.JSON(s) {
				return nil
			}
			commit := cmp.Or(s.Commit, "unknown")
			if s.Modified {
				commit += " (modified)"
			}
			a.print.Say("goldtape %s\ncommit   %s\nbuild    %s %s", s.Version, commit, s.Go, s.Platform)
			a.print.Say("formats  config %d, trace %d, samples %d, signatures %d", s.Formats.Config, s.Formats.Trace, s.Formats.Samples, s.Formats.Signatures)
			return nil
		},
	}
	cmd.Flags().BoolVar(&a.print.AsJSON, "json", false, "print it as JSON")
	return cmd
}

// pseudoVersion matches the version of an untagged commit, which is all that
// `go install module@commit` keeps of the commit.
var pseudoVersion = regexp.MustCompile(`[-.]\d{14}-([0-9a-f]{12})(\+dirty)?$`)

func currentStamp() buildStamp {
	info, _ := debug.ReadBuildInfo()
	return stampOf(cmp.Or(info, &debug.BuildInfo{}))
}

func stampOf(info *debug.BuildInfo) buildStamp {
	settings := map[string]string{}
	for _, s := range info.Settings {
		settings[s.Key] = s.Value
	}
	s := buildStamp{
		Version:  cmp.Or(releaseTag, info.Main.Version, "(devel)"),
		Commit:   cmp.Or(releaseCommit, settings["vcs.revision"]),
		Modified: settings["vcs.modified"] == "true",
		Go:       runtime.Version(),
		Platform: runtime.GOOS + "/" + runtime.GOARCH,
		Formats:  storedFormats{Config: 1, Trace: 1, Samples: 1, Signatures: 1},
	}
	if m := pseudoVersion.FindStringSubmatch(info.Main.Version); m != nil {
		s.Commit = cmp.Or(s.Commit, m[1])
	}
	return s
}
