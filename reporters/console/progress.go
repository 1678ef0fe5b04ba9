package console

import (
	"fmt"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

// quietFor is the least time between two lines of progress in a log.
const quietFor = 10 * time.Second

// progress draws a bar on a terminal, and prints a plain line now and then elsewhere.
type progress struct {
	terminal bool

	mu          sync.Mutex
	bar         *progressbar.ProgressBar
	stage       string
	downloading bool
	printed     time.Time
}

// Progress takes a count of zero as the start of a stage, and a negative total as unknown.
// A download interrupts the stage that needed the model, and keeps the bar until it ends.
func (c *Console) Progress(stage string, done, total int) {
	p := &c.progress
	p.mu.Lock()
	defer p.mu.Unlock()
	download := stage == "download"
	if p.downloading && !download {
		return
	}
	p.downloading = download && done < total
	if download {
		stage = "downloading the text model (MB)"
	}
	switch {
	case p.terminal:
		if stage != p.stage || done == 0 {
			p.clear()
			p.stage, p.bar = stage, progressbar.NewOptions(total,
				progressbar.OptionSetWriter(c.Err), progressbar.OptionSetDescription(stage), progressbar.OptionShowCount(),
				progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetRenderBlankState(true),
				progressbar.OptionSetWidth(30), progressbar.OptionClearOnFinish())
		}
		_ = p.bar.Set(done)
	case time.Since(p.printed) < quietFor && (!download || done > 0):
	case total < 0:
		p.printed = time.Now()
		fmt.Fprintf(c.Err, "%s: %d\n", stage, done)
	default:
		p.printed = time.Now()
		fmt.Fprintf(c.Err, "%s: %d of %d\n", stage, done, total)
	}
}

// EndProgress takes the bar off the screen, as printing anything does.
func (c *Console) EndProgress() {
	c.progress.mu.Lock()
	defer c.progress.mu.Unlock()
	c.progress.clear()
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Finish()
		p.bar, p.stage = nil, ""
	}
}
