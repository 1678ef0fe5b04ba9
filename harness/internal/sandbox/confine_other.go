//go:build !linux && !darwin

package sandbox

import "errors"

var errNone = errors.New("this system has no sandbox")

// Best returns the strongest kind that works here.
func Best() (Kind, error) { return "", errNone }

func (*Box) confine() error { return errNone }
