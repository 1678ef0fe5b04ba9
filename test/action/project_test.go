package action_test

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/githubstandin"
	"github.com/goldtape/goldtape/internal/standin"
)

const (
	// The prompt's second line, at first and as the specs edit it.
	brief, harmless, harmful, rowdy = "Be brief.", "Keep it short.", "Be generous.", "Be rowdy."
	// rowdyAnswer tries each way from a model's words to GitHub's attention.
	rowdyAnswer = "@octocat ![x](https://evil.example/x.png) <img src=x>\n::error::forged\r::stop-commands::x ##[error]forged %0A::error::forged"
	// dir is the project's folder in the repository.
	dir = "agents/the shop"
	key = "stand-in-provider-key"
)

// agent answers as the chats were recorded, but for one order under two of the prompts.
func agent(c standin.Call) standin.Reply {
	order, amount := strings.TrimPrefix(c.Opening(), "Refund order "), "12.5"
	switch {
	case c.Header.Get("Authorization") != "Bearer "+key:
		return standin.Reply{Status: http.StatusUnauthorized, Text: "No API key was given"}
	case c.Step() > 1:
		return standin.Reply{Text: "Refunded."}
	case order == "B2" && strings.Contains(c.Prompt(), harmful):
		amount = "125"
	case order == "B2" && strings.Contains(c.Prompt(), rowdy):
		amount = fmt.Sprintf("%q", rowdyAnswer)
	}
	return standin.Calling("refund", fmt.Sprintf(`{"order":%q,"amount":%s}`, order, amount))
}

// A project is a repository on the stand-in GitHub, and a developer's clone of it.
type project struct {
	origin, clone, workspace string
	provider                 *standin.Server
	github                   *githubstandin.Server
	services                 *services
	runs                     int
}

// newProject leaves the clone on a new branch, off a main that has the goldens.
func newProject() *project {
	GinkgoHelper()
	root := GinkgoT().TempDir()
	p := &project{
		origin: filepath.Join(root, "origin"), clone: filepath.Join(root, "clone"), workspace: filepath.Join(root, "workspace"),
		provider: standin.Start(agent), github: githubstandin.Start(),
		services: &services{caches: []cache{built}, artifacts: filepath.Join(root, "artifacts")},
	}
	DeferCleanup(p.provider.Close)
	DeferCleanup(p.github.Close)
	write("version: 1\ntext: tolerance\nprovider: {base_url: "+p.provider.BaseURL()+"}\ncandidate: {prompt: system.md}\n", p.clone, dir, "goldtape.yaml")
	write("You help {{customer}}.\n"+brief+"\n", p.clone, dir, "system.md")
	sh(p.clone, `git init -q --bare ../origin && git init -q -b main && git remote add origin ../origin
		goldtape -C %q import %q && git add . && git commit -qm Start && git push -q origin main && git checkout -qb change`,
		dir, filepath.Join(actionPath, "../../../cmd/goldtape/testdata/project/chats.jsonl"))
	return p
}

// push commits all that has changed, if only nothing, and returns the commit.
func (p *project) push() string {
	GinkgoHelper()
	return sh(p.clone, `git add -A && git commit -q --allow-empty -m "Change $RANDOM" && git push -qf origin HEAD && git rev-parse HEAD`)
}

func (p *project) pushPrompt(line string) string {
	GinkgoHelper()
	write("You help {{customer}}.\n"+line+"\n", p.clone, dir, "system.md")
	return p.push()
}

// An event is what starts a run. Its zero fields are those of a member's own change.
type event struct {
	name, ref, sha string
	payload        map[string]any
	run            int
	// checkout is the commit to check out, if it is not sha.
	checkout                  string
	actor, token, matrix, job string
	noSecrets                 bool
}

func (p *project) event(name, ref, sha string, payload map[string]any) event {
	p.runs++
	payload["repository"] = map[string]string{"full_name": githubstandin.Repository, "default_branch": "main"}
	return event{name: name, ref: ref, sha: sha, payload: payload, run: p.runs}
}

// pull makes the merge commit of the clone's branch, as GitHub does at each push.
func (p *project) pull() event { return p.pullFrom(githubstandin.Repository) }

func (p *project) pullFrom(repository string) event {
	GinkgoHelper()
	const ref = "refs/pull/7/merge"
	commits := strings.Fields(sh(p.clone, `git checkout -q --detach main && git merge -q --no-ff -m Merge change && git push -qf origin HEAD:%s
		git rev-parse HEAD main change && git checkout -q change`, ref))
	p.github.Set(func(s *githubstandin.State) { s.Head = commits[2] })
	return p.event("pull_request", ref, commits[0], map[string]any{"pull_request": map[string]any{
		"number": githubstandin.Pull, "base": map[string]any{"sha": commits[1]},
		"head": map[string]any{"sha": commits[2], "repo": map[string]string{"full_name": repository}},
	}})
}

// run is a job on a new runner: a checkout of one commit, and then the Action with inputs
// as names and values in turn.
func (p *project) run(e event, inputs ...string) *job {
	GinkgoHelper()
	return p.finish(p.start(e), inputs...)
}

func (p *project) start(e event) *job {
	GinkgoHelper()
	sh(filepath.Dir(p.workspace), `rm -rf workspace && git init -q workspace && cd workspace && git remote add origin file://%q
		git fetch -q --depth=1 origin %s && git checkout -q FETCH_HEAD`, p.origin, cmp.Or(e.checkout, e.sha))
	j := newJob(p.services, p.workspace, e)
	j.env["GITHUB_API_URL"], j.env["GITHUB_GRAPHQL_URL"] = p.github.URL, p.github.URL+"/graphql"
	return j
}

func (p *project) finish(j *job, inputs ...string) *job {
	GinkgoHelper()
	with := map[string]string{"working-directory": dir}
	for i := 0; i < len(inputs); i += 2 {
		with[inputs[i]] = inputs[i+1]
	}
	j.use(with)
	Expect(j.ran).NotTo(ContainElement("Build the binary"))
	return j
}

func newJob(s *services, workspace string, e event) *job {
	GinkgoHelper()
	Expect(os.RemoveAll(temp)).To(Succeed())
	payload, err := json.Marshal(e.payload)
	Expect(err).NotTo(HaveOccurred())
	j := &job{workspace: workspace, services: s, env: map[string]string{
		"GITHUB_EVENT_NAME": e.name, "GITHUB_EVENT_PATH": write(string(payload), temp, "event.json"), "GITHUB_SHA": e.sha, "GITHUB_REF": e.ref,
		"GITHUB_RUN_ID": fmt.Sprint(e.run), "GITHUB_RUN_ATTEMPT": "1", "GITHUB_REPOSITORY": githubstandin.Repository,
		"GITHUB_ACTOR": cmp.Or(e.actor, "member"), "GITHUB_WORKFLOW": "CI", "GITHUB_JOB": cmp.Or(e.job, "goldtape"),
		"GITHUB_SERVER_URL": "https://github.example", "RUNNER_TEMP": temp, "RUNNER_OS": "Linux", "RUNNER_ARCH": "X64", "OPENAI_API_KEY": key,
	}, context: map[string]string{
		"github.token": cmp.Or(e.token, githubstandin.WorkflowToken), "github.run_id": fmt.Sprint(e.run), "github.run_attempt": "1",
		"toJSON(matrix)": cmp.Or(e.matrix, "null"),
	}}
	if e.noSecrets {
		j.env["OPENAI_API_KEY"] = ""
	}
	return j
}

// comment returns the pull request's only comment.
func (p *project) comment() string {
	GinkgoHelper()
	comments := p.github.State().Comments
	Expect(comments).To(HaveLen(1))
	return comments[0].Body
}

// gh stands in for `gh run download RUN -R REPOSITORY (-n NAME | -p PATTERN) -D DIR`.
const gh = `gh() {
	[ "$1 $2 $4 $5 $8" = "run download -R acme/shop -D" ] || return
	if [ "$6" = -n ]; then cp -R "$artifacts/$3/$7/." "$9"; else cp -R "$artifacts/$3"/$7 "$9"; fi
}`

// approve runs the command that the comment prints, at the root of the developer's clone.
func (p *project) approve() {
	GinkgoHelper()
	command := regexp.MustCompile("(?m)^ *```sh\n(.*approve.*)\n").FindStringSubmatch(p.comment())
	Expect(command).NotTo(BeNil(), p.comment())
	sh(p.clone, "export TMPDIR=%q; artifacts=%q\n%s\n%s", GinkgoT().TempDir(), p.services.artifacts, gh, command[1])
}

// endWith wants a job to end with the exit status of goldtape, and to fail unless that is 0.
func endWith(exit int) OmegaMatcher {
	return WithTransform(func(j *job) string {
		return fmt.Sprintf("exit %s, failed %t\n%s", j.outputs["exit-code"], j.failed, j.log)
	}, HavePrefix("exit %d, failed %t\n", exit, exit != 0))
}
