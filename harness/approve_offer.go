package harness

// offerApprovals fills in the result's Approvals.
func (c *check) offerApprovals(*Result) {}
