package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/goldtape/goldtape/reporters/console"
)

var update = flag.Bool("update", false, "rewrite the manual's page of commands")

// TestReference keeps the manual's page of commands equal to their help.
func TestReference(t *testing.T) {
	const page = "../../docs/reference/commands.md"
	g := NewWithT(t)
	intro, err := os.ReadFile("testdata/commands-intro.md")
	g.Expect(err).NotTo(HaveOccurred())
	want := string(intro) + reference((&app{print: console.New(nil, nil)}).root())
	if *update {
		g.Expect(os.WriteFile(page, []byte(want), 0o644)).To(Succeed())
	}
	got, err := os.ReadFile(page)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(got)).To(Equal(want), "the help has changed; run: go test ./cmd/goldtape -run TestReference -update")
}

// reference gives each command's help. A flag that means the same as in check is only named.
func reference(root *cobra.Command) string {
	check, _, _ := root.Find([]string{"check"})
	var page strings.Builder
	for _, cmd := range append([]*cobra.Command{root}, root.Commands()...) {
		if cmd.Hidden {
			continue
		}
		own := pflag.NewFlagSet(cmd.Name(), pflag.ContinueOnError)
		own.SortFlags = false
		var shared []string
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			same := check.LocalFlags().Lookup(f.Name)
			if cmd != check && same != nil && same.Usage == f.Usage && same.DefValue == f.DefValue {
				shared = append(shared, "`--"+f.Name+"`")
			} else {
				own.AddFlag(f)
			}
		})
		about := cmd.Long
		if about == "" {
			about = cmd.Short + "."
		}
		help := strings.TrimSpace(cmd.UseLine() + "\n\n" + about + "\n\n" + own.FlagUsages())
		fmt.Fprintf(&page, "\n## %s\n\n```text\n%s\n```\n", cmd.Name(), help)
		if len(shared) > 0 {
			fmt.Fprintf(&page, "\nAs for [check](#check): %s.\n", strings.Join(shared, ", "))
		}
	}
	return page.String()
}
