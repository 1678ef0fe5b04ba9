// Package actions is a step's view of a GitHub Actions runner: the event that started the
// run, the checkout, and the files and commands through which a step reports. It imports
// only plain from this module.
package actions

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Run is one attempt of a workflow, as one of its jobs sees it.
type Run struct {
	ID, Attempt int64
	// Event is the trigger's name, and SHA the commit that GitHub runs it on.
	Event, SHA string
	// Repository is OWNER/NAME.
	Repository, Actor, Workflow, Job string
	Server, API, GraphQL             string
	Payload
}

// A Payload holds what is needed of the event. Each kind of event fills in its own part.
type Payload struct {
	PullRequest *PullRequest `json:"pull_request"`
	MergeGroup  struct {
		Base string `json:"base_sha"`
	} `json:"merge_group"`
	// Before is a push's old tip, and all zeros for a new branch or tag.
	Before string `json:"before"`
	Ref    string `json:"ref"`
	Repo   Repo   `json:"repository"`
}

// A PullRequest is as it was when the run started.
type PullRequest struct {
	Number int `json:"number"`
	Base   End `json:"base"`
	Head   End `json:"head"`
}

// An End is one side of a pull request. Its Repo is zero if the fork was deleted.
type End struct {
	SHA  string `json:"sha"`
	Repo Repo   `json:"repo"`
}

// A Repo is a repository on GitHub.
type Repo struct {
	Name          string `json:"full_name"`
	DefaultBranch string `json:"default_branch"`
}

// Current reads the run from the runner's environment.
func Current() (*Run, error) {
	path := os.Getenv("GITHUB_EVENT_PATH")
	if path == "" {
		return nil, errors.New("GITHUB_EVENT_PATH is not set, so this is not GitHub Actions; use `goldtape check`")
	}
	r := &Run{
		Event: os.Getenv("GITHUB_EVENT_NAME"), SHA: os.Getenv("GITHUB_SHA"), Repository: os.Getenv("GITHUB_REPOSITORY"),
		Actor: os.Getenv("GITHUB_ACTOR"), Workflow: os.Getenv("GITHUB_WORKFLOW"), Job: os.Getenv("GITHUB_JOB"),
		Server: os.Getenv("GITHUB_SERVER_URL"), API: os.Getenv("GITHUB_API_URL"), GraphQL: os.Getenv("GITHUB_GRAPHQL_URL"),
	}
	var err error
	for name, into := range map[string]*int64{"GITHUB_RUN_ID": &r.ID, "GITHUB_RUN_ATTEMPT": &r.Attempt} {
		if *into, err = strconv.ParseInt(os.Getenv(name), 10, 64); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	payload, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(payload, &r.Payload, jsontext.AllowInvalidUTF8(true))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the event: %w", err)
	}
	return r, nil
}

// URL is the run's page.
func (r *Run) URL() string { return fmt.Sprintf("%s/%s/actions/runs/%d", r.Server, r.Repository, r.ID) }

// Outsider returns "a fork" or "Dependabot" if the change comes from one, and otherwise "".
// GitHub gives their pull requests no secrets, and a token that cannot comment.
func (r *Run) Outsider() string {
	switch {
	case r.PullRequest != nil && r.PullRequest.Head.Repo.Name != r.Repository:
		return "a fork"
	case r.Actor == "dependabot[bot]":
		return "Dependabot"
	}
	return ""
}

// Watch reports whether the run was started with no change to check.
func (r *Run) Watch() bool { return r.Event == "schedule" || r.Event == "workflow_dispatch" }
