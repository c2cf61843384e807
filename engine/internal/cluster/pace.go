package cluster

import "time"

// AtOnce is the delay of a start or a stop that is part of the binding or the deletion.
const AtOnce time.Duration = -1

// Pace says how long kubelets take. A delay of zero takes no time, but is a transition of its own.
type Pace interface {
	StartDelay(p *Pod) time.Duration
	StopDelay(p *Pod) time.Duration
}

// start reports whether a pod starts at once, and else sets when it is Due.
func (s *State) start(p *Pod) bool {
	if s.Pace != nil {
		if delay := s.Pace.StartDelay(p); delay != AtOnce {
			p.Due = s.Now + delay
			return false
		}
	}
	return true
}

func (s *State) stopDelay(p *Pod) time.Duration {
	if s.Pace == nil || p.Pending() {
		return AtOnce
	}
	return s.Pace.StopDelay(p)
}

// Starting reports whether a pod's kubelet has yet to report it ready.
func (p *Pod) Starting() bool { return p.Due != Never && !p.Terminating }

// InTransit reports whether time alone will make a pod ready, or remove it.
func (s *State) InTransit(p *Pod) bool { return p.Due != Never && !s.Nodes[p.Node].Failed }
