package scheduler

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	configv1 "k8s.io/kube-scheduler/config/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

const (
	reasonPodAffinity     = "node(s) didn't match pod affinity rules"
	reasonPodAntiAffinity = "node(s) didn't match pod anti-affinity rules"
	reasonRepelled        = "node(s) didn't satisfy existing pods anti-affinity rules"
)

var interPodAffinityPlugin = registration{
	name: "InterPodAffinity", extends: filtering | scoring, weight: 2, needsPreFilter: atFilter, needsPreScore: atScore,
	configure: configureInterPodAffinity, readsKinds: []schema.GroupKind{cluster.Namespaces},
}

type podAffinityArgs struct {
	hardAffinityWeight      int32
	ignoreExistingPreferred bool
}

func configureInterPodAffinity(r *argsReader) factory {
	written := decodeArgs[configv1.InterPodAffinityArgs](r)
	args := &podAffinityArgs{ptr.Deref(written.HardPodAffinityWeight, 1), written.IgnorePreferredTermsOfExistingPods}
	r.checkRange(r.path.Child("hardPodAffinityWeight"), int64(args.hardAffinityWeight), 0, 100)
	return args
}

// interPodAffinity places pods near others, or away from them. Each list of counts has an entry for each topology key.
type interPodAffinity struct {
	*podAffinityArgs
	f     *framework
	index *affinityIndex
	terms []affinityTerm
	// wanted counts the pods that match all the required affinity terms, avoided those that match
	// an anti-affinity term, and repelling those whose own anti-affinity matches this pod.
	wanted, avoided, repelling []*domainCounts
	// preferences sums the weights of preferences, both ways.
	preferences []*domainCounts
	// wantsItself lets the first pod of a set go anywhere.
	wantsItself bool
	scores      bool
}

func (args *podAffinityArgs) newPlugin(f *framework) extensions {
	index := templateIndexOf[affinityIndex](f.s.templates)
	pl := &interPodAffinity{podAffinityArgs: args, f: f, index: index, terms: index.terms[f.template.ID], scores: !args.ignoreExistingPreferred}
	if f.s.has(kubeversion.NamespaceSelectorRegression) {
		pl.terms = withNamespaceRegression(pl.terms)
	}
	for _, term := range pl.terms {
		switch term.kind {
		case attracts:
			pl.countsIn(&pl.wanted, term.topologyKey, everyNode)
		case repels:
			pl.countsIn(&pl.avoided, term.topologyKey, ownDomain)
		case prefers:
			pl.scores = true
		}
	}
	pl.wantsItself = pl.wants(f.template)
	return extensions{filter: pl, preScore: pl, score: pl, normalize: pl, counter: pl, reads: onlyDomainCounts}
}

// countsIn finds a list's counts for a key, or adds them.
func (pl *interPodAffinity) countsIn(list *[]*domainCounts, key string, scope scope) *domainCounts {
	if i := slices.IndexFunc(*list, func(t *domainCounts) bool { return t.topology.key == key }); i >= 0 {
		return (*list)[i]
	}
	t := pl.f.newDomainCounts(domainCounts{topology: pl.f.topology(key), scope: scope, unskipsFilter: list == &pl.repelling})
	*list = append(*list, t)
	return t
}

func (pl *interPodAffinity) wants(other *cluster.Template) bool {
	return !slices.ContainsFunc(pl.terms, func(t affinityTerm) bool { return t.kind == attracts && !t.matches(pl.f.s.st, other) })
}

func (pl *interPodAffinity) relatedTemplates(visit func(*cluster.Template)) {
	st, index := pl.f.s.st, pl.index
	for _, term := range pl.terms {
		namespaces := term.namespaces
		if term.namespaceSelector != nil {
			namespaces = index.namespaces
		}
		for _, namespace := range namespaces {
			for t := range st.Matching(namespace, term.selector) {
				visit(t)
			}
		}
	}
	for _, t := range index.others {
		visit(t)
	}
	var seeking []*cluster.Template
	for key, value := range pl.f.template.Labels {
		seeking = append(seeking, index.byLabel[label{key, value}]...)
	}
	// The order of the labels must not show in the count of work.
	slices.SortFunc(seeking, func(a, b *cluster.Template) int { return int(a.ID - b.ID) })
	for _, t := range seeking {
		visit(t)
	}
}

func (pl *interPodAffinity) appendContributions(list []contribution, other *cluster.Template) []contribution {
	st := pl.f.s.st
	if len(pl.wanted) > 0 && pl.wants(other) {
		for _, t := range pl.wanted {
			list = append(list, contribution{t, 1})
		}
	}
	prefer := func(key string, weight int32) {
		if pl.scores && weight != 0 {
			list = append(list, contribution{pl.countsIn(&pl.preferences, key, scoresOnly), weight})
		}
	}
	for _, term := range pl.terms {
		switch {
		case term.kind == attracts || !term.matches(st, other):
		case term.kind == repels:
			list = append(list, contribution{pl.countsIn(&pl.avoided, term.topologyKey, ownDomain), 1})
		default:
			prefer(term.topologyKey, term.weight)
		}
	}
	for _, term := range pl.index.terms[other.ID] {
		switch {
		case !term.matches(st, pl.f.template):
		case term.kind == repels:
			list = append(list, contribution{pl.countsIn(&pl.repelling, term.topologyKey, ownDomain), 1})
		case term.kind == attracts:
			prefer(term.topologyKey, pl.hardAffinityWeight)
		default:
			prefer(term.topologyKey, term.weight)
		}
	}
	return list
}

func (pl *interPodAffinity) readsBoundLabels() bool {
	return slices.ContainsFunc(pl.terms, func(t affinityTerm) bool { return cluster.ReadsBoundLabels(t.selector) })
}

func hasPods(t *domainCounts) bool { return t.pods > 0 }

func anyOccupied(counts []*domainCounts, n *nodeInfo) bool {
	for _, t := range counts {
		if t.occupied(n) {
			return true
		}
	}
	return false
}

// Filter follows interpodaffinity/filtering.go, Filter.
func (pl *interPodAffinity) Filter(n *nodeInfo) code {
	switch {
	case len(pl.wanted) == 0 && len(pl.avoided) == 0 && !slices.ContainsFunc(pl.repelling, hasPods):
		// The plugin skips such a pod before it could learn of a nominated pod that repels it.
		return success
	case !pl.satisfiesAffinity(n):
		return n.reject(unresolvable, reasonPodAffinity)
	case anyOccupied(pl.avoided, n):
		return n.reject(unschedulable, reasonPodAntiAffinity)
	case anyOccupied(pl.repelling, n):
		return n.reject(unschedulable, reasonRepelled)
	}
	return success
}

func (pl *interPodAffinity) satisfiesAffinity(n *nodeInfo) bool {
	here, anywhere := true, false
	for _, t := range pl.wanted {
		if t.topology.domains[n.id] == noDomain {
			return false
		}
		here = here && t.occupied(n)
		anywhere = anywhere || t.pods+t.delta(n) > 0
	}
	return here || !anywhere && pl.wantsItself
}

// PreScore follows interpodaffinity/scoring.go, PreScore.
func (pl *interPodAffinity) PreScore([]feasibleNode) (skip bool) {
	return !slices.ContainsFunc(pl.preferences, hasPods)
}

func (pl *interPodAffinity) Score(n *nodeInfo) (sum int64) {
	for _, t := range pl.preferences {
		weight, _ := t.inDomainOf(n.id)
		sum += int64(weight)
	}
	return sum
}

func (*interPodAffinity) NormalizeScore(scores []int64) {
	lowest := slices.Min(scores)
	span := max(1, slices.Max(scores)-lowest)
	for i, score := range scores {
		scores[i] = int64(maxScore * (float64(score-lowest) / float64(span)))
	}
}
