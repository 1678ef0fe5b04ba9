package action_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"gopkg.in/yaml.v3"
)

// An action is what the runner knows of action.yml. A key that it lacks fails the specs.
type action struct {
	Name, Description string
	Inputs            map[string]struct{ Description, Default string }
	Outputs           map[string]struct{ Description, Value string }
	Runs              struct {
		Using string
		Steps []step
	}
}

type step struct {
	ID, Name, If, Uses, Shell, Run string
	ContinueOnError                string `yaml:"continue-on-error"`
	With, Env                      map[string]string
}

func readAction() (a action) {
	GinkgoHelper()
	decoder := yaml.NewDecoder(strings.NewReader(read(actionPath, "action.yml")))
	decoder.KnownFields(true)
	Expect(decoder.Decode(&a)).To(Succeed())
	return a
}

// A job runs the Action as GitHub's runner does: bash for each script, with the environment
// files, and the services for each `uses`.
type job struct {
	workspace string
	env       map[string]string
	// context holds the values that expressions name.
	context  map[string]string
	services *services

	failed       bool
	log, summary string
	outputs      map[string]string
	// ran lists the names of the steps that were not skipped.
	ran []string
}

func (j *job) use(inputs map[string]string) {
	GinkgoHelper()
	a := readAction()
	for name, input := range a.Inputs {
		j.context["inputs."+name] = j.expand(input.Default)
	}
	for name, value := range inputs {
		Expect(a.Inputs).To(HaveKey(name))
		j.context["inputs."+name] = value
	}
	for _, s := range a.Runs.Steps {
		condition := strings.Trim(s.If, "${} ")
		if j.failed && !strings.Contains(condition, "cancelled()") || condition != "" && j.evaluate(condition) != "true" {
			continue
		}
		j.ran = append(j.ran, s.Name)
		outputs, err := j.run(s)
		for name, value := range outputs {
			j.context["steps."+s.ID+".outputs."+name] = value
		}
		if err == nil {
			j.context["steps."+s.ID+".outcome"] = "success"
		}
		j.failed = j.failed || err != nil && j.expand(s.ContinueOnError) != "true"
	}
	j.outputs = map[string]string{}
	for name, output := range a.Outputs {
		j.outputs[name] = j.expand(output.Value)
	}
	GinkgoWriter.Println(j.log)
}

func (j *job) run(s step) (map[string]string, error) {
	GinkgoHelper()
	if s.Uses != "" {
		return j.services.use(s.Uses, j.expandAll(s.With), j)
	}
	Expect(s.Shell).To(Equal("bash"))
	Expect(s.Run).NotTo(ContainSubstring("${{"), "a value must reach a script through env")
	files := GinkgoT().TempDir()
	env := map[string]string{"GITHUB_ACTION_PATH": actionPath, "GITHUB_OUTPUT": write("", files, "output"), "GITHUB_STEP_SUMMARY": write("", files, "summary")}
	maps.Copy(env, j.env)
	maps.Copy(env, j.expandAll(s.Env))
	out, err := bash(j.workspace, env, s.Run)
	j.log, j.summary = j.log+out, j.summary+read(files, "summary")
	return parseOutputs(read(files, "output")), err
}

// bash passes on nothing of this process's environment but what Go and git need.
func bash(dir string, env map[string]string, script string) (string, error) {
	cmd := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env = dir, append([]string{}, baseEnv...)
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func parseOutputs(text string) map[string]string {
	outputs := map[string]string{}
	for text != "" {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		if name, value, ok := strings.Cut(line, "="); ok {
			outputs[name] = value
		} else {
			name, end, _ := strings.Cut(line, "<<")
			outputs[name], text, _ = strings.Cut(text, "\n"+end+"\n")
		}
	}
	return outputs
}

var (
	expression = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)
	comparison = regexp.MustCompile(`^(\S+) ([=!])= (\S+)$`)
	stepValue  = regexp.MustCompile(`^steps\.[a-z]+\.(outcome|outputs\.[a-z-]+)$`)
)

func (j *job) expand(text string) string {
	return expression.ReplaceAllStringFunc(text, func(whole string) string { return j.evaluate(expression.FindStringSubmatch(whole)[1]) })
}

func (j *job) expandAll(texts map[string]string) map[string]string {
	expanded := map[string]string{}
	for name, text := range texts {
		expanded[name] = j.expand(text)
	}
	return expanded
}

// evaluate knows as much of GitHub's expressions as action.yml uses, and fails on the rest.
func (j *job) evaluate(e string) string {
	GinkgoHelper()
	if left, right, ok := strings.Cut(e, " && "); ok {
		return fmt.Sprint(j.evaluate(left) == "true" && j.evaluate(right) == "true")
	}
	if parts := comparison.FindStringSubmatch(e); parts != nil {
		return fmt.Sprint((j.evaluate(parts[1]) == j.evaluate(parts[3])) == (parts[2] == "="))
	}
	switch {
	case e == "!cancelled()":
		return "true"
	case strings.HasPrefix(e, "'"):
		return strings.Trim(e, "'")
	case !stepValue.MatchString(e):
		Expect(j.context).To(HaveKey(e))
	}
	return j.context[e]
}

// services stand in for GitHub's cache and artifact store, and the actions that reach them.
type services struct {
	// caches are in the order of their saving.
	caches []cache
	// artifacts holds a folder for each run, with one in it for each artifact.
	artifacts string
	// full makes uploads fail.
	full bool
}

// A cache is seen only by its own ref and, if that is the default branch, by all.
type cache struct{ key, paths, ref, folder string }

func (s *services) use(action string, with map[string]string, j *job) (map[string]string, error) {
	GinkgoHelper()
	run := filepath.Join(s.artifacts, j.env["GITHUB_RUN_ID"])
	switch name, _, _ := strings.Cut(action, "@"); name {
	case "actions/cache/save":
		saved := cache{with["key"], with["path"], j.env["GITHUB_REF"], GinkgoT().TempDir()}
		for i, path := range strings.Split(saved.paths, "\n") {
			copyPath(path, filepath.Join(saved.folder, fmt.Sprint(i)))
		}
		s.caches = append(s.caches, saved)
	case "actions/cache/restore":
		return s.restore(with, j.env["GITHUB_REF"]), nil
	case "actions/upload-artifact":
		Expect(with["name"]).To(MatchRegexp(`^[^":<>|*?\r\n\\/]+$`))
		to := filepath.Join(run, with["name"])
		if _, err := os.Stat(to); s.full || err == nil && with["overwrite"] != "true" {
			return nil, errors.New("refused")
		}
		Expect(os.RemoveAll(to)).To(Succeed())
		copyPath(with["path"], to)
		return map[string]string{"artifact-url": "https://github.example/artifacts/1"}, nil
	case "actions/download-artifact":
		found, _ := filepath.Glob(filepath.Join(run, with["pattern"]))
		for _, artifact := range found {
			copyPath(artifact, filepath.Join(with["path"], filepath.Base(artifact)))
		}
	default:
		Fail("nothing stands in for " + action)
	}
	return nil, nil
}

func (s *services) restore(with map[string]string, ref string) map[string]string {
	var found *cache
	for _, c := range s.caches {
		matches := c.key == with["key"] || with["restore-keys"] != "" && strings.HasPrefix(c.key, with["restore-keys"])
		if matches && c.paths == with["path"] && (c.ref == ref || c.ref == "refs/heads/main") {
			found = &c
		}
	}
	if found == nil {
		return nil
	}
	for i, path := range strings.Split(found.paths, "\n") {
		copyPath(filepath.Join(found.folder, fmt.Sprint(i)), path)
	}
	return map[string]string{"cache-hit": fmt.Sprint(found.key == with["key"]), "cache-matched-key": found.key}
}

// copyPath copies a folder, if there is one, and links a file, which is the large binary.
func copyPath(from, to string) {
	GinkgoHelper()
	Expect(os.MkdirAll(filepath.Dir(to), 0o755)).To(Succeed())
	if info, err := os.Stat(from); err == nil && info.IsDir() {
		Expect(os.CopyFS(to, os.DirFS(from))).To(Succeed())
	} else if err == nil {
		Expect(os.Link(from, to)).To(Succeed())
	}
}
