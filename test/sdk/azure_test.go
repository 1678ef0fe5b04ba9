package sdk_test

import (
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/standin"
)

var _ = DescribeTable("Node's Azure client talks to Azure alone", func(ctx SpecContext, flags []string, openAIVariable bool) {
	command := append(node("agent.js"), flags...)
	p := newProject(command, support, nil)
	p.write("prompt.md", goodPrompt)
	openAI := standin.Start(support)
	DeferCleanup(openAI.Close)
	p.env = slices.DeleteFunc(p.env, func(entry string) bool { return strings.HasPrefix(entry, "OPENAI_BASE_URL=") })
	p.env = append(p.env, "AZURE_OPENAI_ENDPOINT="+p.model.URL, "AZURE_OPENAI_API_KEY=azure-"+dummyKey, "OPENAI_API_BASE="+openAI.BaseURL())
	if openAIVariable {
		p.env = append(p.env, "OPENAI_BASE_URL="+openAI.BaseURL())
	}

	p.goldtape(ctx, 0, slices.Concat([]string{"record", "--name", "broken", "--"}, command, []string{question})...)
	Expect(p.show(ctx, "broken")).To(Equal(wantedSteps()))
	verdicts, _ := p.check(ctx, 0)
	Expect(verdicts).To(HaveEach("unchanged"))
	p.write("prompt.md", goodPrompt+badLine)
	_, first := p.check(ctx, 1)
	Expect(first).To(Equal(2))

	Expect(openAI.Calls()).To(BeEmpty())
	Expect(p.model.Calls()).To(HaveEach(And(
		HaveField("Path", "/openai/deployments/gpt-4o-mini/chat/completions?api-version=2024-10-21"),
		HaveField("Header", HaveKeyWithValue("Api-Key", []string{"azure-" + dummyKey})))))
	Expect(p.files()).To(And(HaveKeyWithValue("ledger.txt", "refund 412\n"), HaveEach(Not(ContainSubstring(dummyKey)))))
},
	Entry("with its endpoint in the variable", SpecTimeout(3*time.Minute), []string{"--azure"}, false),
	Entry("with its endpoint as an argument", SpecTimeout(3*time.Minute), []string{"--azure-endpoint"}, false),
	Entry("with OPENAI_BASE_URL set too", SpecTimeout(3*time.Minute), []string{"--azure"}, true),
)
