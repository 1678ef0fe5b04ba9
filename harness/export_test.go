package harness

// LiveBefore returns the options as Blame sets them.
func (o ForkOptions) LiveBefore() ForkOptions {
	o.liveBefore = true
	return o
}
