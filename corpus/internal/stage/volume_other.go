//go:build !linux

package stage

import "errors"

func syncVolume(string) error { return errors.ErrUnsupported }
