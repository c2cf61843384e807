package gitops

import (
	"slices"

	"github.com/schedtest/sched-test/engine/internal/limits"
)

// digestOfTrial follows a deployer that is not simulated, and those that it deploys, only to learn
// what they read. A source that is not known is taken for the work tree, of which it may be a fork or
// a mirror.
func (x *expansion) digestOfTrial(d *deployer) string {
	var consulted uint64
	var inputs []string
	seen := map[deployerID]bool{d.id(): true}
	for queue := []*deployer{x.newDeployer(d.object, d.kind, d.parent)}; len(queue) > 0; queue = queue[1:] {
		trial := queue[0]
		trial.isTrial = true
		trial.follow()
		consulted += trial.consulted
		// Any repository has a root, so that path says nothing of which one is meant.
		if !trial.hasUnknownSource || !slices.Contains(trial.Inputs, x.Repositories.root()) {
			inputs = append(inputs, trial.Inputs...)
			for _, o := range trial.objects {
				kind := kindOf(o.Key)
				if kind == nil || o.HasStandIn() || len(seen) >= limits.Deployers || len(trial.chain()) >= limits.SourceDepth {
					continue
				}
				if child := x.newDeployer(o, kind, trial); !seen[child.id()] {
					seen[child.id()], queue = true, append(queue, child)
				}
			}
		}
	}
	return Digest(consulted, inputs)
}

// digestUnknownSources makes a change touch a deployer whose source is not known, if it edits what
// the deployer would read from the work tree.
func (x *expansion) digestUnknownSources() {
	for _, d := range x.done {
		if d.hasUnknownSource {
			digest := x.digestOfTrial(d)
			for i := range d.unchecked {
				d.unchecked[i].Digest += digest
			}
		}
	}
}

// unknownSource gives the work tree to a trial, and nothing to any other deployer.
func (d *deployer) unknownSource() (folder string, found bool) {
	if d.hasUnknownSource = true; d.isTrial {
		folder = d.x.Repositories.root()
	}
	return folder, folder != ""
}
