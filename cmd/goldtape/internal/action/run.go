package action

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A workflowRun is one attempt of a workflow, as one of its jobs sees it.
type workflowRun struct {
	ID, Attempt int64
	// Event is the trigger's name, and SHA the commit that GitHub runs it on.
	Event, SHA string
	// Repository is OWNER/NAME.
	Repository, Actor, Workflow, Job string
	Server, API, GraphQL             string
	payload
}

// A payload holds what is needed of the event. Each kind of event fills in its own part.
type payload struct {
	PullRequest *pullRequest `json:"pull_request"`
	MergeGroup  struct {
		Base string `json:"base_sha"`
	} `json:"merge_group"`
	// Before is a push's old tip, and all zeros for a new branch or tag.
	Before string     `json:"before"`
	Ref    string     `json:"ref"`
	Repo   repository `json:"repository"`
}

// A pullRequest is as it was when the run started.
type pullRequest struct {
	Number int `json:"number"`
	Base   end `json:"base"`
	Head   end `json:"head"`
}

// An end is one side of a pull request. Its Repo is zero if the fork was deleted.
type end struct {
	SHA  string     `json:"sha"`
	Repo repository `json:"repo"`
}

// A repository is a repository on GitHub.
type repository struct {
	Name          string `json:"full_name"`
	DefaultBranch string `json:"default_branch"`
}

// currentRun reads the run from the runner's environment.
func currentRun() (*workflowRun, error) {
	path := os.Getenv("GITHUB_EVENT_PATH")
	if path == "" {
		return nil, errors.New("GITHUB_EVENT_PATH is not set, so this is not GitHub Actions; use `goldtape check`")
	}
	r := &workflowRun{
		Event: os.Getenv("GITHUB_EVENT_NAME"), SHA: os.Getenv("GITHUB_SHA"), Repository: os.Getenv("GITHUB_REPOSITORY"),
		Actor: os.Getenv("GITHUB_ACTOR"), Workflow: os.Getenv("GITHUB_WORKFLOW"), Job: os.Getenv("GITHUB_JOB"),
		Server: os.Getenv("GITHUB_SERVER_URL"), API: os.Getenv("GITHUB_API_URL"), GraphQL: os.Getenv("GITHUB_GRAPHQL_URL"),
	}
	var err error
	for name, into := range map[string]*int64{"GITHUB_RUN_ID": &r.ID, "GITHUB_RUN_ATTEMPT": &r.Attempt} {
		*into, err = strconv.ParseInt(os.Getenv(name), 10, 64)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	event, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(event, &r.payload, jsontext.AllowInvalidUTF8(true))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the event: %w", err)
	}
	return r, nil
}

// url is the run's page.
func (r *workflowRun) url() string {
	return fmt.Sprintf("%s/%s/actions/runs/%d", r.Server, r.Repository, r.ID)
}

// outsider returns "a fork" or "Dependabot" if the change comes from one, and otherwise "".
// GitHub gives their pull requests no secrets, and a token that cannot comment.
func (r *workflowRun) outsider() string {
	switch {
	case r.PullRequest != nil && r.PullRequest.Head.Repo.Name != r.Repository:
		return "a fork"
	case r.Actor == "dependabot[bot]":
		return "Dependabot"
	}
	return ""
}

// watch reports whether the run was started with no change to check.
func (r *workflowRun) watch() bool { return r.Event == "schedule" || r.Event == "workflow_dispatch" }

// onDefaultBranch reports whether the run is of that branch's own code. Events such as
// issue_comment share its ref and its caches, but may have checked out a pull request.
func (r *workflowRun) onDefaultBranch() bool {
	return r.Event == "schedule" || (r.Event == "push" || r.Event == "workflow_dispatch") && os.Getenv("GITHUB_REF") == "refs/heads/"+r.Repo.DefaultBranch
}
