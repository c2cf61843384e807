package gitops

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// assignStages puts each deployer after those of its dependsOn, and no earlier than its parent.
func (x *expansion) assignStages() {
	s := stager{x: x, children: map[*deployer][]*deployer{}, staged: map[*deployer]bool{}}
	for _, d := range x.done {
		s.children[d.parent] = append(s.children[d.parent], d)
	}
	for _, d := range x.done {
		s.stage(d)
	}
}

type stager struct {
	x        *expansion
	children map[*deployer][]*deployer
	staged   map[*deployer]bool
	// waiting has the deployers whose stage is being worked out, the outermost first.
	waiting []*deployer
}

func (s *stager) stage(d *deployer) int {
	if i := slices.Index(s.waiting, d); i >= 0 {
		s.x.Errs.Addf(s.waiting[len(s.waiting)-1].object.Locate("spec.dependsOn"), "these wait for one another in a cycle, so Flux applies none: %s", describeChain(append(slices.Clone(s.waiting[i:]), d)))
	}
	if s.staged[d] {
		return d.origin.Stage
	}
	s.staged[d], s.waiting = true, append(s.waiting, d)
	if d.parent != nil {
		d.origin.Stage = s.stage(d.parent)
	}
	for _, ref := range d.spec.Get("dependsOn").Each() {
		key := fluxKey(d.object.Group, ref, d.object.Namespace)
		key.Kind = d.object.Kind
		if needed := s.x.started[deployerID{key, d.destination}]; needed != nil {
			d.origin.Stage = max(d.origin.Stage, s.readyAfter(needed)+1)
		} else if s.x.known[key] == nil {
			d.skip(ref.Pos(), "it depends on "+describe(key)+", which is not among the manifests; Flux applies nothing until that is ready", "correct the name, or name the folder that the cluster syncs")
			d.unchecked[len(d.unchecked)-1].Digest = describe(key)
		}
	}
	s.waiting = s.waiting[:len(s.waiting)-1]
	return d.origin.Stage
}

// readyAfter is the last stage that a deployer waits for before it is ready.
func (s *stager) readyAfter(d *deployer) int {
	last := s.stage(d)
	for _, child := range s.children[d] {
		if d.waitsFor(child) {
			last = max(last, s.readyAfter(child))
		}
	}
	return last
}

func (d *deployer) waitsFor(child *deployer) bool {
	return d.spec.Get("wait").IsTrue() || slices.ContainsFunc(d.spec.Get("healthChecks").Each(), func(check *document.Node) bool {
		return check.Get("kind").Str() == child.object.Kind && check.Get("name").Str() == child.object.Name
	})
}
