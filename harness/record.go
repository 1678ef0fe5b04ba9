package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/cases"
	"github.com/goldtape/goldtape/harness/internal/program"
	"github.com/goldtape/goldtape/harness/internal/proxy"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/capture"
	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/redact"
)

// RecordOptions are the settings of one Record.
type RecordOptions struct {
	// Config is the config file; the default is goldtape.yaml, if there is one.
	Config string
	// Command is the program. The default is agent.command, or none with Listen.
	Command []string
	// Name is the id of a single run; the default is made from the time.
	Name string
	Tags []string
	// Replace lets a run take the place of a golden with its id.
	Replace bool
	// OTLP points the program's OpenTelemetry exporter at the proxy too.
	OTLP bool

	// Cases names a file of inputs, of which Jobs are run at once.
	Cases string
	Jobs  int

	// Listen is a loopback address on which to record a trace a conversation, until a
	// signal comes or Command ends. Port 0 is any free one.
	Listen string
	// TraceHeader names a header that tells conversations apart.
	TraceHeader string
	// Idle is the silence after which a conversation is stored; the default is 5 minutes.
	Idle time.Duration

	// Stdin, Stdout and Stderr are the program's. Stdin may be left with a read in progress.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Signals are passed on to the program, and end the recording.
	Signals <-chan os.Signal

	// Listening is given the variables to export, once Listen is served. Done is told of
	// each run as it ends, and Warn of what may surprise. They are called one at a time.
	Listening func(env []string)
	Done      func(result.Recording)
	Warn      func(string)
}

// Record runs a program for real behind a loopback proxy, and stores its model calls as
// goldens. A run that cannot become one is in Failed, and is no error. The end of ctx is
// passed on to the program as a SIGTERM.
func Record(ctx context.Context, o RecordOptions) (result.Recorded, error) {
	if err := o.validate(); err != nil {
		return result.Recorded{}, err
	}
	c, err := loadOptional(o.Config)
	if err != nil {
		return result.Recorded{}, err
	}
	r := &recorder{RecordOptions: o, config: c, redactor: redact.New(c, os.Environ()), warned: map[string]bool{}}
	r.summary.Folder = c.Path(c.Corpus)
	r.Stdout, r.Stderr = program.Shared(o.Stdout, &r.mu), program.Shared(o.Stderr, &r.mu)
	if err := r.chooseCommand(); err != nil {
		return result.Recorded{}, err
	}
	// Storing nothing finds a missing prompt file or a read-only corpus before a run is paid for.
	if _, err := store(c, r.redactor, traceSeq(), storeOptions{}); err != nil {
		return result.Recorded{}, err
	}
	var release func()
	r.group, release = program.NewGroup(ctx, o.Signals)
	defer release()
	switch {
	case o.Listen != "":
		err = r.stand()
	case o.Cases != "":
		err = r.recordCases()
	default:
		err = r.recordOne()
	}
	return r.summary, err
}

func (o RecordOptions) validate() error {
	switch {
	case o.Cases != "" && o.Listen != "":
		return errors.New("--cases does not go with --listen; to record a service case by case, give --cases a command that starts it and plays one conversation")
	case o.Name != "" && (o.Cases != "" || o.Listen != ""):
		return errors.New("--name is for a single run; cases have their own ids, and conversations are named by the X-Goldtape-Trace header")
	case o.Name != "" && strings.TrimSpace(o.Name) == "":
		return errors.New("--name is blank; give the trace an id, or leave the flag out")
	case o.Jobs != 0 && o.Cases == "":
		return errors.New("--jobs needs --cases")
	case (o.Idle != 0 || o.TraceHeader != "") && o.Listen == "":
		return errors.New("--idle and --trace-header need --listen")
	case o.Jobs < 0 || o.Idle < 0:
		return errors.New("--jobs and --idle must be above 0")
	}
	return nil
}

// A recorder is what the three modes of Record share.
type recorder struct {
	RecordOptions
	config   *config.Config
	redactor *redact.Redactor
	group    *program.Group
	// dir is where the command runs.
	dir string

	mu      sync.Mutex
	summary result.Recorded
	warned  map[string]bool
	// lost is whether a run could be neither stored nor kept.
	lost bool
}

func (r *recorder) chooseCommand() error {
	agent := r.config.Agent.Command
	switch {
	case r.Listen != "":
	case len(r.Command) == 0 && len(agent) == 0:
		return errors.New("name the program to record, as in `goldtape record -- python3 agent.py`, or set agent.command in the config")
	case len(r.Command) == 0:
		r.Command, r.dir = agent, r.config.Dir
	case len(r.Command) < len(agent) || !slices.Equal(r.Command[:len(agent)], agent):
		r.warn(fmt.Sprintf("the command does not start with agent.command, %q, so `check` cannot run the agent for what is recorded now", strings.Join(agent, " ")))
	}
	return nil
}

func (r *recorder) recordOne() error {
	id := cmp.Or(r.Name, "run-"+uniqueStamp())
	if taken, err := r.taken(id); err != nil {
		return err
	} else if taken && !r.Replace {
		return fmt.Errorf("%s already holds trace %q, so nothing was run; choose another --name, or pass --replace", r.summary.Folder, id)
	}
	return r.run(cases.Case{ID: id}, r.Stdin)
}

// taken counts an edited golden too, which only Replace overwrites.
func (r *recorder) taken(id string) (bool, error) {
	_, err := corpus.Open(r.summary.Folder).Find(r.redactor.Text(id))
	if _, tampered := errors.AsType[*corpus.TamperError](err); tampered || err == nil {
		return true, nil
	} else if errors.Is(err, corpus.ErrNotFound) {
		return false, nil
	}
	return false, err
}

// startProxy also returns the variables that lead to it.
func (r *recorder) startProxy(exchange func(capture.Exchange), otlp func(string, []byte) error) (*proxy.Server, []string, error) {
	server, err := proxy.Start(proxy.Options{
		Listen: r.Listen, Provider: r.config.Provider, Getenv: os.Getenv, TraceHeader: r.TraceHeader,
		Redactor: r.redactor, Exchange: exchange, OTLP: otlp, Warn: r.warn,
	})
	if err != nil {
		return nil, nil, err
	}
	env := server.Env()
	if r.OTLP {
		env = append(env, proxy.OTLPEnv(server.Address())...)
	}
	return server, env, nil
}

// warn says each thing once.
func (r *recorder) warn(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.warned[text] && r.Warn != nil {
		r.warned[text] = true
		r.Warn(r.redactor.Text(text))
	}
}
