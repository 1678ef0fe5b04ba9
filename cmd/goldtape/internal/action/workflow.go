package action

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/goldtape/goldtape/cmd/goldtape/internal/output"
	"github.com/goldtape/goldtape/internal/config"
)

// WriteWorkflow puts the workflow for a config file at the root of its repository.
func WriteWorkflow(configFile string) (string, error) {
	folder := filepath.Dir(configFile)
	checkout, err := openCheckout(context.Background(), folder)
	if err != nil {
		return "", errors.New("this is not a git checkout")
	}
	if strings.Contains(checkout.Prefix+configFile, "${{") {
		return "", errors.New("GitHub would read the ${{ in this path as an expression")
	}
	name, text := config.StarterWorkflow(filepath.Clean(checkout.Prefix), filepath.Base(configFile))
	path := filepath.Join(checkout.Root, ".github", "workflows", name+".yml")
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	if err = output.WriteNew(path, text); errors.Is(err, fs.ErrExist) {
		err = fmt.Errorf("%s is there already", output.Relative(".", path))
	}
	return output.Relative(".", path), err
}
