// Package sdk_test runs programs on the providers' own SDKs under the goldtape binary.
// It is a module of its own so that the SDKs stay out of goldtape's go.mod.
package sdk_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestSDKs(t *testing.T) {
	if os.Getenv("SDKTESTS_BIN") == "" || os.Getenv("SDKTESTS_PYTHON") == "" {
		t.Fatal("these specs need the SDKs and the binaries that test/sdk/run provides; run that script")
	}
	RegisterFailHandler(Fail)
	RunSpecs(t, "SDKs")
}

// built returns the command for a Go program that the run script built.
func built(name string) []string {
	return []string{filepath.Join(os.Getenv("SDKTESTS_BIN"), name)}
}

func python(file string, args ...string) []string {
	return append([]string{os.Getenv("SDKTESTS_PYTHON"), source("python", file)}, args...)
}

func node(file string) []string { return []string{"node", source("openai-node", file)} }

// source is called as the table is built, when the working folder is still the package's.
func source(folder, file string) string {
	path, err := filepath.Abs(filepath.Join("programs", folder, file))
	if err != nil {
		panic(err)
	}
	return path
}
