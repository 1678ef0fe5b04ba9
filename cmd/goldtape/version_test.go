package main

import (
	"runtime/debug"
	"testing"

	. "github.com/onsi/gomega"
)

func TestStamp(t *testing.T) {
	g := NewWithT(t)
	stamp := func(version string, settings ...debug.BuildSetting) buildStamp {
		return stampOf(&debug.BuildInfo{Main: debug.Module{Version: version}, Settings: settings})
	}
	g.Expect(stamp("")).To(HaveField("Version", "(devel)"))
	g.Expect(stamp("v1.2.3")).To(And(HaveField("Version", "v1.2.3"), HaveField("Commit", "")))
	g.Expect(stamp("v1.2.4-0.20260102030405-0123456789ab")).To(HaveField("Commit", "0123456789ab"))
	g.Expect(stamp("v0.0.0-20260102030405-0123456789ab+dirty", debug.BuildSetting{Key: "vcs.revision", Value: "whole"}, debug.BuildSetting{Key: "vcs.modified", Value: "true"})).
		To(And(HaveField("Commit", "whole"), HaveField("Modified", true)))
}
