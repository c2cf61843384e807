package scheduler

import (
	"cmp"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/cluster"
)

// framework is a profile's plugins for the pods of one template, and what they have worked out so
// far (framework/runtime/framework.go, frameworkImpl).
type framework struct {
	s       *Scheduler
	key     frameworkKey
	profile *profile
	// template may be that of another pod of the same StatefulSet: see sharedTemplate.
	template *cluster.Template
	owner    *cluster.WorkloadSpec
	// ownerSelector is the selector of a ReplicaSet or StatefulSet that owns the pods, as text.
	ownerSelector string

	preEnqueues   []preEnqueuePlugin
	preFilters    []enabled[preFilterPlugin]
	filters       []enabled[filterPlugin]
	postFilters   []postFilterPlugin
	normalized    []enabled[normalizedScorer]
	tieBreakers   []tieBreaker
	podCounters   []podCounter
	nodeObservers []nodeObserver
	explainers    []explainer
	// bulky is set by a plugin that keeps something for each node.
	bulky bool
	promises

	columns    []*specColumn
	topologies []*topology
	counts     []*domainCounts
	// related has the templates whose pods count, out of the first examined. relatedIndex is nil while they are few.
	related      []relatedTemplate
	relatedIndex map[*cluster.Template]int
	examined     int
	// Unless readsBoundLabels is set, those are unbound templates, and each stands for its bound ones too.
	readsBoundLabels bool
	// summary is as of when this many templates had been examined.
	summary    *filterSummary
	summarized int

	// The counts are as of this many switches of state, this far into the journal, and this generation of nodes.
	switches, generation int64
	read                 int
	stale, active        bool
	// counted is how many pods the last recount visited.
	counted int
	// nominatedNodes had a nominated pod when the framework was last used.
	nominatedNodes []cluster.NodeID
	// apart are the nodes that were like no other in the last cycle.
	apart   []cluster.NodeID
	classes *classes
	groups  *grouping
	// searched counts the steps taken in the loadIndex since the nodes were last grouped.
	searched int
	// dryRuns counts those of the searches for victims.
	dryRuns    int
	candidates candidateCache
	message    cachedMessage

	cycleState
}

// enabled is a plugin at one extension point.
type enabled[T any] struct {
	plugin T
	id     pluginID
	weight int64
}

type normalizedScorer struct {
	preScorePlugin // or nil
	scorePlugin
	scoreNormalizer
}

// promises sums up what the enabled plugins have said of themselves.
type promises struct {
	// readsAnything means that some Filter or Score has promised nothing.
	readsAnything bool
	// filterColumns and scoreColumns are those of the plugins that read onlyItsColumn.
	filterColumns, scoreColumns []*specColumn
	// nodeFilters read onlyTheNode. room is what one of them needs, if it reads nothing but loads.
	nodeFilters []filterPlugin
	room        *roomNeeded
	// nodeScorers are the plain scorers that follow from the node, and groupScorers those that read onlyItsDistinctions.
	nodeScorers, groupScorers []enabled[scorePlugin]
	// bounds has those of the nodeScorers that have one.
	bounds          []enabled[scoreBound]
	distinguishers  []distinguisher
	viewers         []enabled[nodeViewer]
	victimComparers []victimComparer
	// opaqueFilter means that some Filter may tell any two pods apart, or pass because of a pod.
	opaqueFilter bool
	// countsWithoutFilter means that some podCounter's Filter is not enabled.
	countsWithoutFilter bool
}

func (s *Scheduler) newFramework(key frameworkKey, profile *profile, pod *cluster.Pod) *framework {
	f := &framework{s: s, key: key, template: key.template, profile: profile, generation: -1, stale: true}
	f.owner = s.st.Workloads[pod.Owner].WorkloadSpec
	f.ownerSelector = ownerSelectorText(f.owner)
	f.pinnedTo = pod.Pinned
	s.plugins = zeroed(s.plugins, len(profile.factories))
	for id, factory := range profile.factories {
		if factory != nil && profile.enabled[id] != 0 {
			s.plugins[id] = factory.newPlugin(f)
			f.addUnordered(pluginID(id), &s.plugins[id])
		}
	}
	f.addOrdered(s.plugins)
	f.examineRelated()
	return f
}

// addUnordered adds the extensions whose order is of no account.
func (f *framework) addUnordered(id pluginID, e *extensions) {
	at := f.profile.enabled[id]
	if e.preEnqueue != nil && at&atPreEnqueue != 0 {
		f.preEnqueues = append(f.preEnqueues, e.preEnqueue)
	}
	if e.ties != nil && at&atScore != 0 {
		f.tieBreakers = append(f.tieBreakers, e.ties)
	}
	if e.details != nil && at&atFilter != 0 {
		f.explainers = append(f.explainers, e.details)
	}
	if e.counter != nil {
		f.podCounters = append(f.podCounters, e.counter)
		f.readsBoundLabels = f.readsBoundLabels || e.counter.readsBoundLabels()
		f.countsWithoutFilter = f.countsWithoutFilter || at&atFilter == 0
	}
	if e.nodes != nil {
		f.nodeObservers = append(f.nodeObservers, e.nodes)
	}
	if e.distinguisher != nil {
		f.distinguishers = append(f.distinguishers, e.distinguisher)
	}
	if e.viewer != nil {
		f.viewers = append(f.viewers, enabled[nodeViewer]{plugin: e.viewer, id: id})
	}
}

func (f *framework) addOrdered(plugins []extensions) {
	profile := f.profile
	for _, id := range profile.preFilters {
		if e := &plugins[id]; e.preFilter != nil {
			f.preFilters = append(f.preFilters, enabled[preFilterPlugin]{plugin: e.preFilter, id: id})
			f.readsAnything = f.readsAnything || e.reads == anything
		}
	}
	for id := range plugins {
		if e := &plugins[id]; e.preFilter != nil && profile.enabled[id]&atPreFilter == 0 {
			f.preFilters = append(f.preFilters, enabled[preFilterPlugin]{plugin: e.preFilter, id: pluginID(id)})
		}
	}
	f.filters = make([]enabled[filterPlugin], 0, 5)
	for _, id := range profile.filters {
		if e := &plugins[id]; e.filter != nil {
			f.addFilter(id, e)
		}
	}
	for _, id := range profile.postFilters {
		if e := &plugins[id]; e.postFilter != nil {
			f.postFilters = append(f.postFilters, e.postFilter)
		}
	}
	f.nodeScorers, f.bounds = make([]enabled[scorePlugin], 0, 3), make([]enabled[scoreBound], 0, 3)
	f.normalized = make([]enabled[normalizedScorer], 0, 3)
	for _, id := range profile.scorers {
		if e := &plugins[id]; e.score != nil {
			f.addScorer(id, e)
		}
	}
}

func (f *framework) addFilter(id pluginID, e *extensions) {
	f.filters = append(f.filters, enabled[filterPlugin]{plugin: e.filter, id: id})
	if e.reads == onlyItsColumn || e.reads == onlyTheNode {
		// A viewer may fail, so it must see the nodes that a later filter would keep out of every group.
		f.readsAnything = f.readsAnything || slices.ContainsFunc(f.filters, f.isViewer)
	}
	switch e.reads {
	case anything:
		f.readsAnything = true
	case onlyItsColumn:
		f.filterColumns = append(f.filterColumns, e.column)
		return
	case onlyTheNode:
		f.nodeFilters, f.room = append(f.nodeFilters, e.filter), cmp.Or(f.room, e.room)
	case onlyDomainCounts:
		return
	case onlyItsDistinctions:
	}
	if e.victims == nil {
		f.opaqueFilter = true
	} else {
		f.victimComparers = append(f.victimComparers, e.victims)
	}
}

func (f *framework) isViewer(filter enabled[filterPlugin]) bool {
	return slices.ContainsFunc(f.viewers, func(viewer enabled[nodeViewer]) bool { return viewer.id == filter.id })
}

// addScorer keeps nodes from being grouped unless a score is the same throughout a group, or is a
// plain one that changes only with its node.
func (f *framework) addScorer(id pluginID, e *extensions) {
	weight := f.profile.weights[id]
	if e.reads == onlyItsColumn {
		f.scoreColumns = append(f.scoreColumns, e.column)
	}
	if e.normalize != nil {
		f.normalized = append(f.normalized, enabled[normalizedScorer]{normalizedScorer{e.preScore, e.score, e.normalize}, id, weight})
		f.readsAnything = f.readsAnything || e.reads != onlyItsColumn && e.reads != onlyDomainCounts
		return
	}
	switch scorer := (enabled[scorePlugin]{e.score, id, weight}); e.reads {
	case onlyItsDistinctions:
		f.groupScorers = append(f.groupScorers, scorer)
	case anything, onlyDomainCounts:
		f.readsAnything = true
		fallthrough
	default:
		f.nodeScorers = append(f.nodeScorers, scorer)
		if e.bound != nil && weight > 0 {
			f.bounds = append(f.bounds, enabled[scoreBound]{e.bound, id, weight})
		}
	}
}

// topology gives the domains of a node label, and notes that the plugins tell nodes apart by them.
func (f *framework) topology(key string) *topology {
	t := f.s.nodes.topology(key)
	if !slices.Contains(f.topologies, t) {
		f.topologies, f.classes = append(f.topologies, t), nil
		f.ungroup()
	}
	return t
}
