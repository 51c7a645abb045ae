package capacity

// Region is a region as one account sees it.
type Region struct {
	Name string
	// Enabled is false until the account opts in to a region that needs it.
	Enabled bool
}
