// Package githubstandin is a stand-in for GitHub's API, for tests. It serves one pull
// request and its comments on loopback. It imports nothing from this module.
package githubstandin

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
)

// The one repository and pull request.
const (
	Repository = "acme/shop"
	Pull       = 7
)

// The tokens that the stand-in knows. WorkflowToken and ReadOnlyToken are Bot's, and AppToken is App's.
const (
	WorkflowToken = "stand-in-workflow-token"
	ReadOnlyToken = "stand-in-read-only-token"
	AppToken      = "stand-in-app-token"
)

// A User is a comment's author.
type User struct {
	ID    int64  `json:"id"`
	Login string `json:"login"`
}

// The owners of the tokens.
var (
	Bot = User{41898282, "github-actions[bot]"}
	App = User{2, "shop-ci[bot]"}
)

var owners = map[string]User{"Bearer " + WorkflowToken: Bot, "Bearer " + ReadOnlyToken: Bot, "Bearer " + AppToken: App}

// A Comment is one on the pull request. IDs count from 1.
type Comment struct {
	ID   int    `json:"id"`
	URL  string `json:"html_url"`
	User User   `json:"user"`
	Body string `json:"body"`
}

// State is what the stand-in holds, and how it behaves.
type State struct {
	// Head is the pull request's latest commit.
	Head     string
	Comments []Comment
	// Longest bounds a comment's characters, and is zero for GitHub's own limit.
	Longest int
	// Lost is the number of further writes that are made, but answered with a 502.
	Lost int
	// Limited is the number of further requests that meet a rate limit.
	Limited int
	// NoGraphQL makes it refuse to say whose a token is.
	NoGraphQL bool
	// Requests lists each one's method and path.
	Requests []string
}

// A Server must be closed.
type Server struct {
	*httptest.Server
	mu    sync.Mutex
	state State
}

// Start serves REST at the server's URL, and GraphQL at /graphql.
func Start() *Server {
	s := &Server{}
	mux := http.NewServeMux()
	repo := "/repos/" + Repository
	comments := fmt.Sprintf("%s/issues/%d/comments", repo, Pull)
	mux.HandleFunc("POST /graphql", s.viewer)
	mux.HandleFunc("GET "+comments, s.list)
	mux.HandleFunc("POST "+comments, s.write)
	mux.HandleFunc("PATCH "+repo+"/issues/comments/{id}", s.write)
	mux.HandleFunc(fmt.Sprintf("GET %s/pulls/%d", repo, Pull), func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, map[string]any{"head": map[string]string{"sha": s.state.Head}})
	})
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.state.Requests = append(s.state.Requests, r.Method+" "+r.URL.Path)
		if ownerOf(r) == (User{}) {
			refuse(w, http.StatusUnauthorized, "Bad credentials")
			return
		}
		if s.state.Limited > 0 {
			s.state.Limited--
			refuse(w, http.StatusForbidden, "You have exceeded a secondary rate limit.")
			return
		}
		mux.ServeHTTP(w, r)
	}))
	return s
}

// Set changes the state between requests.
func (s *Server) Set(change func(*State)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.state)
}

// State returns a copy.
func (s *Server) State() State {
	s.mu.Lock()
	defer s.mu.Unlock()
	state := s.state
	state.Comments, state.Requests = slices.Clone(state.Comments), slices.Clone(state.Requests)
	return state
}

// Add appends a comment, and returns it.
func (s *State) Add(author User, body string) *Comment {
	id := len(s.Comments) + 1
	s.Comments = append(s.Comments, Comment{id, fmt.Sprintf("https://github.example/%s/pull/%d#issuecomment-%d", Repository, Pull, id), author, body})
	return &s.Comments[id-1]
}

func (s *Server) viewer(w http.ResponseWriter, r *http.Request) {
	if s.state.NoGraphQL {
		refuse(w, http.StatusForbidden, "Resource not accessible by integration")
		return
	}
	reply(w, http.StatusOK, map[string]any{"data": map[string]any{"viewer": map[string]int64{"databaseId": ownerOf(r).ID}}})
}

func (s *Server) list(w http.ResponseWriter, r *http.Request) {
	page, _ := strconv.Atoi(r.FormValue("page"))
	size, _ := strconv.Atoi(r.FormValue("per_page"))
	page, size = cmp.Or(page, 1), min(cmp.Or(size, 30), 100)
	rest := s.state.Comments[min((page-1)*size, len(s.state.Comments)):]
	reply(w, http.StatusOK, rest[:min(size, len(rest))])
}

// write lets a token edit anyone's comment, as GitHub does for one with write access.
func (s *Server) write(w http.ResponseWriter, r *http.Request) {
	var sent Comment
	id, _ := strconv.Atoi(r.PathValue("id"))
	longest := cmp.Or(s.state.Longest, 65536)
	switch err := json.UnmarshalRead(r.Body, &sent); {
	case r.Header.Get("Authorization") == "Bearer "+ReadOnlyToken:
		refuse(w, http.StatusForbidden, "Resource not accessible by integration")
		return
	case err != nil:
		refuse(w, http.StatusBadRequest, "Problems parsing JSON")
		return
	case id > len(s.state.Comments):
		refuse(w, http.StatusNotFound, "Not Found")
		return
	case utf8.RuneCountInString(sent.Body) > longest:
		refuse(w, http.StatusUnprocessableEntity, fmt.Sprintf("Body is too long (maximum is %d characters)", longest))
		return
	}
	status := http.StatusOK
	if id == 0 {
		status, id = http.StatusCreated, s.state.Add(ownerOf(r), "").ID
	}
	s.state.Comments[id-1].Body = sent.Body
	if s.state.Lost > 0 {
		s.state.Lost--
		refuse(w, http.StatusBadGateway, "Server Error")
		return
	}
	reply(w, status, s.state.Comments[id-1])
}

func ownerOf(r *http.Request) User { return owners[r.Header.Get("Authorization")] }

func refuse(w http.ResponseWriter, status int, message string) {
	reply(w, status, map[string]string{"message": message})
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, body) // the client has gone
}
