// Package gitops follows the objects of Flux and Argo CD to what they deploy.
package gitops

import (
	"bytes"
	"cmp"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/chartstore"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/helm"
	"github.com/schedtest/sched-test/engine/internal/load/kustomize"
)

// Expander follows the objects that are applied together.
type Expander struct {
	Repositories *Repositories
	// Destination is the cluster to check, where there are several.
	Destination string
	// MayLackDestination lets it go unused.
	MayLackDestination bool
	Helm               *helm.Renderer
	Kustomize          *kustomize.Builder
	// Before followed the same objects earlier, if it is not nil.
	Before *Expander

	// outputs has a digest of what each deployer gave.
	outputs map[deployerID]uint64
}

// NewExpander makes an Expander, and the renderers in it, for a cluster with no history.
func NewExpander(repositories *Repositories, store *chartstore.Store) *Expander {
	renderer := helm.NewRenderer(store)
	return &Expander{Repositories: repositories, Helm: renderer, Kustomize: &kustomize.Builder{Helm: renderer}}
}

// Next makes an Expander for what is applied after this one's objects.
func (e *Expander) Next() *Expander {
	next := *e
	next.Helm, next.Before, next.outputs = e.Helm.Next(), e, nil
	next.Kustomize = &kustomize.Builder{Helm: next.Helm, Before: e.Kustomize}
	return &next
}

// Result is what some objects deploy.
type Result struct {
	// Added is in the order in which it is applied.
	Added []*api.Object
	// Replaced has the given objects whose file a deployer reads too. What that makes of them is in Added.
	Replaced  map[*api.Object]bool
	Unchecked []api.Unchecked
}

// expansion is one call of Expand.
type expansion struct {
	*Expander
	*disk.Reader
	Result
	given []*api.Object
	// known has what deployers can refer to. It does not change during a round.
	known map[api.Key]*api.Object
	// standIns has those of them that were there already, and generators the ArtifactGenerators.
	standIns   map[api.Key]*api.Object
	generators []*api.Object
	// chosen is the destination under test.
	chosen string
	// elsewhere has the deployers for other destinations.
	pending, done, elsewhere []*deployer
	started                  map[deployerID]*deployer
	unknowns                 unknowns
}

// Expand follows the deployers among the given objects, to any depth. They may also refer to
// objects that are there already.
func (e *Expander) Expand(r *disk.Reader, given, already []*api.Object) Result {
	x := &expansion{Expander: e, Reader: r, given: given, chosen: destinationName(e.Destination), known: map[api.Key]*api.Object{}, started: map[deployerID]*deployer{}}
	if x.enqueue(given, nil); len(x.pending) == 0 {
		return Result{}
	}
	x.Replaced, e.outputs = map[*api.Object]bool{}, map[deployerID]uint64{}
	x.learn(already)
	x.standIns = maps.Clone(x.known)
	x.learn(given)
	x.followAll()
	x.settleDestinations()
	x.assignStages()
	for _, d := range x.done {
		if d.destination == x.chosen {
			x.Added, x.Unchecked = append(x.Added, d.objects...), append(x.Unchecked, d.unchecked...)
		}
	}
	slices.SortStableFunc(x.Added, func(a, b *api.Object) int { return cmp.Compare(a.Origin.Stage, b.Origin.Stage) })
	return x.Result
}

func (x *expansion) learn(objects []*api.Object) {
	// Flux retries a release until the definitions that it needs are there.
	x.Helm.Cluster = x.Helm.Cluster.With(objects)
	for _, o := range objects {
		switch {
		case o.Kind == "ArtifactGenerator" && o.Group == "source.extensions.fluxcd.io":
			x.generators = append(x.generators, o)
		case o.Group == "" && (o.Kind == "ConfigMap" || o.Kind == "Secret") || strings.HasSuffix(o.Group, ".toolkit.fluxcd.io"):
			x.known[o.Key] = o
		}
	}
}

func (x *expansion) enqueue(objects []*api.Object, parent *deployer) {
	for _, o := range objects {
		if kind := kindOf(o.Key); kind == nil {
			checkKind(o, &x.Errs)
		} else if !o.HasStandIn() {
			o.Followed = true
			x.pending = append(x.pending, x.newDeployer(o, kind, parent))
		}
	}
}

// followAll works in rounds. Each follows, on every core, the deployers that are most ready.
func (x *expansion) followAll() {
	for len(x.pending) > 0 && len(x.Errs) < limits.Errors {
		round := slices.DeleteFunc(x.takeMostReady(), func(d *deployer) bool { return !x.start(d) })
		if len(x.started) > limits.Deployers {
			x.Errs.Addf(round[0].object.Pos, "this leads to more than the limit of %d Kustomizations, HelmReleases and Applications", limits.Deployers)
			return
		}
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		for _, d := range round {
			group.Go(func() error {
				d.follow()
				return nil
			})
		}
		_ = group.Wait() // errors are in the deployers
		read := map[string]bool{}
		var deployed []*api.Object
		for _, d := range round {
			x.finish(d, read)
			deployed = append(deployed, d.objects...)
		}
		x.replaceGiven(read)
		x.learn(deployed)
	}
}

// takeMostReady prefers the deployers that lack the fewest objects, since the others may be waiting
// for what these deploy. One that deploys its own folder goes first: it may patch its neighbours.
func (x *expansion) takeMostReady() (round []*deployer) {
	ranks := make([]int, len(x.pending))
	for i, d := range x.pending {
		if d.parent != nil || !d.deploysItself() {
			ranks[i] = 1 + 2*d.lacking()
			if d.kind.last {
				ranks[i]++
			}
		}
	}
	best, waiting := slices.Min(ranks), x.pending
	x.pending = nil
	for i, d := range waiting {
		if ranks[i] == best {
			round = append(round, d)
		} else {
			x.pending = append(x.pending, d)
		}
	}
	return round
}

// start reports whether a deployer is to be followed.
func (x *expansion) start(d *deployer) bool {
	first := x.started[d.id()]
	switch chain := d.chain(); {
	case d.parent != nil && d.parent.id() == d.id():
	case first != nil && slices.Contains(chain, first):
		x.Errs.Addf(d.object.Pos, "these deploy one another in a cycle: %s", describeChain(chain[slices.Index(chain, first):]))
	case len(chain) > limits.SourceDepth:
		x.Errs.Addf(d.object.Pos, "%s is nested deeper than the limit of %d levels, under %s", d, limits.SourceDepth, chain[0])
	case first != nil && !bytes.Equal(first.spec.JSON(), d.spec.JSON()):
		d.skip(d.object.Pos, "it is defined differently in "+first.object.Pos.File+", and only that one was followed", "check the folder of one cluster at a time")
		x.Unchecked = append(x.Unchecked, d.unchecked...)
	case first != nil:
	case d.destination != x.chosen && (d.destination != inCluster || d.kind.last) && !d.kind.generates:
		x.elsewhere = append(x.elsewhere, d)
	default:
		x.started[d.id()] = d
		return true
	}
	return false
}

// finish takes in what a deployer gave, and notes the files that it read.
func (x *expansion) finish(d *deployer, read map[string]bool) {
	x.done, x.Inputs, x.Errs = append(x.done, d), append(x.Inputs, d.Inputs...), append(x.Errs, d.Errs...)
	for _, path := range d.Inputs {
		read[path] = true
	}
	var output uint64
	for _, o := range d.objects {
		output = xxh3.HashSeed(o.Raw, output)
	}
	x.outputs[d.id()] = output
	if x.Before != nil && d.origin.Tool != api.Helm {
		before, followed := x.Before.outputs[d.id()]
		d.origin.Unchanged = followed && before == output
	}
	x.enqueue(d.objects, d)
}

func (x *expansion) replaceGiven(read map[string]bool) {
	absolute, folder := map[string]bool{}, disk.RealPath(".")
	for path := range read {
		absolute[under(folder, path)] = true
	}
	for _, o := range x.given {
		if absolute[under(folder, o.Pos.File)] {
			x.Replaced[o] = true
		}
	}
	x.pending = slices.DeleteFunc(x.pending, func(d *deployer) bool { return x.Replaced[d.object] })
}

func under(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}
