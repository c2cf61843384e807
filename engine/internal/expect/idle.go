package expect

import "fmt"

// idler is a podCheck that may have no pod to judge although there are some.
type idler interface {
	// idle gives a warning, or nil.
	idle(v *evaluator, g *group) mismatch
}

// idle warns of a part of an expectation that held only because it had no pod to judge.
func (p *pods) idle(v *evaluator, g *group) (key string, describe mismatch) {
	if len(g.live) == 0 && g.eachWorkload && len(g.workloads) > 0 {
		return "", nil
	}
	for _, c := range p.checks {
		if len(g.live) == 0 && c.sort == perPod {
			return c.key, func() Failure {
				why, _ := v.podStatus(g)
				return Failure{Idle: true, Message: fmt.Sprintf("%s judges no pod, since there is none", c.key), Why: why, Fix: "leave it out, or expect some pods too"}
			}
		}
		if i, ok := c.podCheck.(idler); ok {
			if describe := i.idle(v, g); describe != nil {
				return c.key, describe
			}
		}
	}
	return "", nil
}
