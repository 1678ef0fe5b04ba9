package harness

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/goldtape/goldtape/internal/redact"
)

// setUp runs the user's --setup command, if there is one, in a commit's files.
func setUp(ctx context.Context, command, dir string, redactor *redact.Redactor) error {
	if command == "" {
		return nil
	}
	cmd := exec.CommandContext(ctx, "sh", "-c", command)
	if runtime.GOOS == "windows" {
		cmd = exec.CommandContext(ctx, "cmd", "/C", command)
	}
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	if out, err := cmd.CombinedOutput(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		const tail = 600
		said := strings.TrimSpace(redactor.Text(string(out)))
		return fmt.Errorf("--setup failed (%w): %s", err, strings.ToValidUTF8(said[max(0, len(said)-tail):], ""))
	}
	return nil
}
