package policy

import "github.com/schedtest/sched-test/engine/internal/policy/input"

// Unsimulated is the rule that names what bears on scheduling and is not simulated.
const Unsimulated = "unsimulated"

// Violation is one thing that a rule reports.
type Violation struct {
	Rule, Message string
	// Object is what it is about, as "deployment/web in shop". It may be empty.
	Object string
	// Step is the name of the step after which it was found.
	Step string
	Why  []string
	Fix  string
	// Deny fails the scenario. Live means that the object is not under test.
	Deny, Builtin, Live bool
	// Anonymous means that Message leaves out the name of the Object, as those of rules with for_each do.
	Anonymous bool
	// Place is where the object is written, or else the rule.
	input.Place
}

// Statement is the violation in one line.
func (v Violation) Statement() string {
	if v.Anonymous && v.Object != "" {
		return v.Object + ": " + v.Message
	}
	return v.Message
}
