package shop_test

import (
	"encoding/json"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
)

// An agent is one way of writing the shop.
type agent struct {
	// needs is a program without which the agent's specs are skipped.
	needs   string
	command []string
	// files are copied to the project. The first holds the hooks.
	files []string
	// unhook has the edit to that file, from and to, which takes the hook off a function.
	unhook map[string][2]string
	// install is called after the files are copied, and after each edit to them.
	install func(*project)
}

var agents = []TableEntry{
	Entry("in Python", agent{
		needs:   "python3",
		command: []string{"python3", "python/agent.py"},
		files:   []string{"python/agent.py"},
		unhook: map[string][2]string{
			"charge":     {"@goldtape.tool\ndef charge", "def charge"},
			"mail_reply": {"@goldtape.effect\n", ""},
		},
	}),
	Entry("in TypeScript", agent{
		needs:   "node",
		command: []string{"node", "typescript/agent.mjs"},
		files:   []string{"typescript/agent.mjs"},
		unhook: map[string][2]string{
			"charge":     {`tool("charge", takePayment)`, "takePayment"},
			"mail_reply": {`effect("mail_reply", sendMail)`, "sendMail"},
		},
		install: linkPackage,
	}),
	Entry("in Go", agent{
		needs:   "go",
		command: []string{"./shop"},
		files:   []string{"go/tools.go"},
		unhook: map[string][2]string{
			"charge":     {`hooks.Tool("charge", takePayment)`, "takePayment"},
			"mail_reply": {`hooks.Effect("mail_reply", sendMail)`, "sendMail"},
		},
		install: buildShop,
	}),
	Entry("over MCP", agent{
		needs:   "python3",
		command: []string{"python3", "mcp/agent.py"},
		files:   []string{"mcp/servers.json", "mcp/agent.py", "mcp/server.py"},
		// The proxy is the one hook of every tool. Here env runs the server with no proxy.
		unhook: map[string][2]string{
			"charge":     withoutProxy,
			"mail_reply": withoutProxy,
		},
	}),
}

var withoutProxy = [2]string{"\"goldtape\",\n      \"args\": [\"mcp\", \"--name\", \"shop\", \"--\", ", `"env", "args": [`}

// linkPackage does what npm install does with a folder.
func linkPackage(p *project) {
	link := filepath.Join(p.dir, "node_modules", "goldtape")
	Expect(os.RemoveAll(link)).To(Succeed())
	Expect(os.MkdirAll(filepath.Dir(link), 0o755)).To(Succeed())
	Expect(os.Symlink(must(filepath.Abs("../../hooks/typescript")), link)).To(Succeed())
}

// shops holds the path of a binary for each text of tools.go.
var shops = map[string]string{}

func buildShop(p *project) {
	source := p.read("go/tools.go")
	if shops[source] == "" {
		replace := map[string]string{must(filepath.Abs("go/tools.go")): filepath.Join(p.dir, "go/tools.go")}
		p.write("overlay.json", string(must(json.Marshal(map[string]any{"Replace": replace}))))
		shops[source] = must(gexec.Build("./go", "-buildvcs=false", "-ldflags=-s -w", "-overlay", filepath.Join(p.dir, "overlay.json")))
	}
	link := filepath.Join(p.dir, "shop")
	Expect(os.RemoveAll(link)).To(Succeed())
	Expect(os.Symlink(shops[source], link)).To(Succeed())
}
