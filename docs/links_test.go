// Package docs_test checks that the links of the manual and the READMEs lead somewhere.
package docs_test

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

func TestDocs(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "docs")
}

// GitHub drops these from a heading. goldmark's own ids differ, as at an underscore.
var notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

func parse(page string) (links []string, anchors map[string]bool) {
	GinkgoHelper()
	source, err := os.ReadFile(page)
	Expect(err).NotTo(HaveOccurred())
	anchors = map[string]bool{}
	root := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	Expect(ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.Link:
			links = append(links, string(n.Destination))
		case *ast.Image:
			links = append(links, string(n.Destination))
		case *ast.Heading:
			words := notInAnchor.ReplaceAll(bytes.ToLower(n.Lines().Value(source)), nil)
			anchors[strings.ReplaceAll(string(words), " ", "-")] = true
		}
		return ast.WalkContinue, nil
	})).To(Succeed())
	return links, anchors
}

func deadLinks(page string) (dead []string) {
	GinkgoHelper()
	links, _ := parse(page)
	for _, link := range links {
		to, err := url.Parse(link)
		Expect(err).NotTo(HaveOccurred(), page)
		if to.IsAbs() {
			continue
		}
		target := page
		if to.Path != "" {
			target = filepath.Join(filepath.Dir(page), to.Path)
		}
		_, err = os.Stat(target)
		alive := err == nil
		if alive && to.Fragment != "" && filepath.Ext(target) == ".md" {
			_, anchors := parse(target)
			alive = anchors[to.Fragment]
		}
		if !alive {
			dead = append(dead, fmt.Sprintf("%s: %s", filepath.Base(page), link))
		}
	}
	return dead
}

var _ = DescribeTable("No relative link is dead", func(glob string) {
	pages, err := filepath.Glob(glob)
	Expect(err).NotTo(HaveOccurred())
	Expect(pages).NotTo(BeEmpty())
	var dead []string
	for _, page := range pages {
		dead = append(dead, deadLinks(page)...)
	}
	Expect(dead).To(BeEmpty())
},
	Entry(nil, "*.md"),
	Entry(nil, "*/*.md"),
	Entry(nil, "../*.md"),
	Entry(nil, "../test/*/README.md"),
	Entry(nil, "../examples/*/README.md"),
)

var _ = It("lists every page in the README", func() {
	links, _ := parse("../README.md")
	pages, err := filepath.Glob("*/*.md")
	Expect(err).NotTo(HaveOccurred())
	for _, page := range append(pages, "tutorial.md") {
		Expect(links).To(ContainElement("docs/" + filepath.ToSlash(page)))
	}
})

var _ = It("finds a missing file or heading, and takes no code for a link", func() {
	page := filepath.Join(GinkgoT().TempDir(), "page.md")
	source := "# With `a_b.c`\n\n[1](#with-a_bc) [2](page.md#gone) ![3](gone.png) `[4](code.md)` [5](https://example.com/#x)\n"
	Expect(os.WriteFile(page, []byte(source), 0o644)).To(Succeed())
	Expect(deadLinks(page)).To(Equal([]string{"page.md: page.md#gone", "page.md: gone.png"}))
})
