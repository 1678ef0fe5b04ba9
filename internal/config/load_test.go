package config_test

import (
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/goldtape/goldtape/internal/config"
)

var _ = Describe("Load", func() {
	It("reads every key, and keeps spellings and digits", func() {
		c := loaded(everyKey)
		Expect(c).To(Equal(&config.Config{
			Dir: c.Dir, Corpus: "traces", ToolErrors: "^Error", Text: config.Text{Scorer: "tolerance", Threshold: 0.7},
			Provider: config.Provider{BaseURL: "http://127.0.0.1:8080/v1", APIKeyEnv: "MY_KEY", Concurrency: 4,
				Timeout: 1500 * time.Millisecond, Tries: 6, Headers: map[string]string{"X-Team": "${TEAM}"}},
			Candidate: config.Candidate{
				Prompts: []config.Prompt{{Name: "*", File: "system.md", Origin: "goldtape.yaml:11"}},
				User:    "user.md", Vars: map[string]string{"release": "1.0", "none": ""}, Model: "1.10", Tools: "tools.yaml",
				Params: jsontext.Value(`{"seed":123456789012345678901234567890,"top_p":0.10000000000000000001,"stop":null}`),
			},
			Tools: []config.Tool{
				{Name: "get_*", Effect: "read", Origin: "goldtape.yaml:20"},
				{Name: "refund", Effect: "write", Was: "issue_refund", Origin: "goldtape.yaml:21",
					Args: []config.Rule{{Path: "$.amount", Kind: "number", Abs: "0.01", Origin: "goldtape.yaml:25"}}},
			},
			Output: []config.Rule{{Path: "$.tags", Kind: "unordered", Origin: "goldtape.yaml:27"}},
			Agent:  config.Agent{Timeout: time.Minute},
			Gate:   config.Gate{FalseAlarm: 0.02, MaxCalls: 5000, Steady: 0.1, Unsteady: 0.4, ThinHarm: 0.03, Placebo: "No. {{id}}", AllowUnchecked: true},
		}))
	})

	It("keeps the defaults under empty sections and a stray document mark", func() {
		c := loaded("provider:\ncandidate:\n  provider:\n  params:\ntools:\ntext:\ngate:\n  placebo: true\n---\n")
		Expect(c).To(Equal(config.Default(c.Dir)))
	})

	It("switches the placebo off", func() {
		Expect(loaded("gate: {placebo: false}").Gate.Placebo).To(BeEmpty())
	})

	It("suggests init for a missing file", func() {
		_, err := config.Load(filepath.Join(GinkgoT().TempDir(), config.FileName))
		Expect(err).To(MatchError(fs.ErrNotExist))
		Expect(err).To(MatchError(ContainSubstring("goldtape init")))
	})

	It("reads a BOM, CRLF and UTF-16 like a clean file", func() {
		want := loaded(everyKey)
		crlf := strings.ReplaceAll("version: 1\n"+everyKey, "\n", "\r\n")
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
		Expect(err).NotTo(HaveOccurred())
		for _, text := range []string{"\ufeff" + crlf, wide} {
			path := save(config.FileName, text)
			want.Dir = filepath.Dir(path)
			Expect(config.Load(path)).To(Equal(want))
		}
	})

	It("resolves paths against the file's folder", func() {
		c, elsewhere := loaded(""), GinkgoT().TempDir()
		Expect(c.Path("a/b.md")).To(Equal(filepath.Join(c.Dir, "a", "b.md")))
		Expect(c.Path(elsewhere)).To(Equal(elsewhere))
	})

	It("keeps a prompt map in order", func() {
		Expect(loaded("candidate:\n  prompt:\n    z*: z.md\n    a: a.md").Candidate.Prompts).To(Equal(
			[]config.Prompt{{Name: "z*", File: "z.md", Origin: "goldtape.yaml:4"}, {Name: "a", File: "a.md", Origin: "goldtape.yaml:5"}}))
	})

	It("lets own keys win over merged ones, and earlier merges over later", func() {
		c := loaded("candidate:\n  params:\n    a: &a {x: 1, y: 1}\n    b: &b {y: 2, z: 2}\n    c: {<<: [*a, *b], x: 3}")
		Expect(string(c.Candidate.Params)).To(HaveSuffix(`"c":{"y":1,"z":2,"x":3}}`))
	})

	It("keeps one of two equal rules for a path", func() {
		Expect(loaded("output:\n  $.a: {rel: 5%}\n  $['a']: {rel: 0.050}").Output).To(HaveLen(1))
	})

	DescribeTable("reads a rule", func(text string, want config.Rule) {
		want.Path, want.Origin = "$.a[*]", "goldtape.yaml:3"
		Expect(loaded("output:\n  $.a[*]: " + text).Output).To(Equal([]config.Rule{want}))
	},
		Entry(nil, "exact", config.Rule{Kind: "exact"}),
		Entry(nil, "strict", config.Rule{Kind: "exact"}),
		Entry(nil, "ignore", config.Rule{Kind: "ignore"}),
		Entry(nil, "tolerance", config.Rule{Kind: "text", Text: config.Text{Scorer: "tolerance"}}),
		Entry(nil, "{text: tolerance, threshold: 0.8}", config.Rule{Kind: "text", Text: config.Text{Scorer: "tolerance", Threshold: 0.8}}),
		Entry(nil, "{threshold: 1}", config.Rule{Kind: "text", Text: config.Text{Scorer: "semantic", Threshold: 1}}),
		Entry(nil, "{text: strict}", config.Rule{Kind: "exact"}),
		Entry(nil, "{abs: 1e-3, rel: 0.7%}", config.Rule{Kind: "number", Abs: "0.001", Rel: "0.007"}),
		Entry(nil, "{abs: 9007199254740993}", config.Rule{Kind: "number", Abs: "9007199254740993"}),
		Entry(nil, "{within: 5m}", config.Rule{Kind: "time", Within: 5 * time.Minute}),
		Entry(nil, "{within: 2d12h}", config.Rule{Kind: "time", Within: 60 * time.Hour}),
		Entry(nil, `{regex: '^\d+$'}`, config.Rule{Kind: "regex", Pattern: `^\d+$`}),
	)

	DescribeTable("passes credentials to the candidate's provider only at the same URL", func(text string, want config.Provider) {
		want.Concurrency, want.Timeout, want.Tries = 3, time.Minute, 9
		c := loaded("candidate: {provider: {tries: 9, " + text + "}}\n" +
			"provider: {base_url: 'http://127.0.0.1:1/v1', api_key_env: K, headers: {A: b}, concurrency: 3, timeout: 1m}")
		Expect(*c.Candidate.Provider).To(Equal(want))
	},
		Entry("no URL", "", config.Provider{BaseURL: "http://127.0.0.1:1/v1", APIKeyEnv: "K", Headers: map[string]string{"A": "b"}}),
		Entry("the same URL", "base_url: 'http://127.0.0.1:1/v1/', headers: {}", config.Provider{BaseURL: "http://127.0.0.1:1/v1/", APIKeyEnv: "K", Headers: map[string]string{}}),
		Entry("another URL", "base_url: 'http://127.0.0.1:2/v1'", config.Provider{BaseURL: "http://127.0.0.1:2/v1", NoUsualKey: true}),
	)
})

var _ = DescribeTable("Starter loads with its prompt", func(prompt string) {
	c, err := config.Load(save(config.FileName, string(config.Starter(prompt))))
	Expect(err).NotTo(HaveOccurred())
	if prompt != "" {
		Expect(c.Candidate.Prompts).To(ConsistOf(HaveField("File", prompt)))
		c.Candidate.Prompts = nil
	}
	Expect(c).To(Equal(config.Default(c.Dir)))
}, Entry(nil, ""), Entry(nil, "prompts/system.md"), Entry(nil, "null"), Entry(nil, `*a: "é" #1 %s.md`))

var _ = Describe("ReadData", func() {
	DescribeTable("gives exact JSON", func(name, text, want string) {
		Expect(config.ReadData(save(name, text))).To(BeEquivalentTo(want))
	},
		Entry("from JSON", "t.json", "\ufeff[\r\n\t{\"b\": 1.10, \"a\": \"\\ud83d\\ude00\\/\"}]", `[{"b":1.10,"a":"😀/"}]`),
		Entry("from YAML", "t.yaml", "b: [1.10, 1e999, +.5, 0x1F, '7', no, 2024-01-02, ~]\n1: FALSE", `{"b":[1.10,1e999,0.5,31,"7","no","2024-01-02",null],"1":false}`),
	)

	DescribeTable("names the file and line", func(name, text, want string) {
		Expect(config.ReadData(save(name, text))).Error().To(MatchError(ContainSubstring(want)))
	},
		Entry(nil, "t.json", "[\n{\"a\": 1},\n{\"a\" 2}]", "t.json:3: invalid character"),
		Entry(nil, "t.json", "{\"a\": 1,\n\"a\": 2}", "t.json:2: duplicate"),
		Entry(nil, "t.yaml", "- a: 1\n  a: 2", `t.yaml:2: the key "a" is repeated`),
		Entry(nil, "t.yaml", "- 1\n- .inf", "t.yaml:2: JSON has no value like .inf"),
		Entry(nil, "t.yaml", "# nothing", "t.yaml:1: the file holds no data"),
	)
})
