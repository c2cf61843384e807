package scheduler

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	configv1 "k8s.io/kube-scheduler/config/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/diag"
)

// profile is which plugins run for one schedulerName, in what order and with what arguments.
type profile struct {
	name                                      string
	registry                                  []registration
	preFilters, filters, postFilters, scorers []pluginID
	// These are by plugin. The weight is 0 where it does not score.
	enabled   []points
	weights   []int64
	factories []factory
}

// runs reports whether the plugin of that name is enabled at one of the points.
func (p *profile) runs(plugin string, at points) bool {
	i := slices.IndexFunc(p.registry, func(r registration) bool { return r.name == plugin })
	return i >= 0 && p.enabled[i]&at != 0
}

type weighted struct {
	id     pluginID
	weight int32
}

func hasPlugin(list []weighted, id pluginID) bool {
	return slices.ContainsFunc(list, func(w weighted) bool { return w.id == id })
}

func (r *configReader) readProfile(at *field.Path, written *configv1.KubeSchedulerProfile) *profile {
	registry := r.config.registry
	p := &profile{
		name:      ptr.Deref(written.SchedulerName, ""),
		enabled:   make([]points, len(registry)),
		weights:   make([]int64, len(registry)),
		factories: make([]factory, len(registry)),
		registry:  registry,
	}
	r.checkRange(at.Child("percentageOfNodesToScore"), int64(ptr.Deref(written.PercentageOfNodesToScore, 0)), 0, 100)
	plugins := ptr.Deref(written.Plugins, configv1.Plugins{})
	path := at.Child("plugins")
	multiPoint := r.mergeWithDefaults(path.Child("multiPoint"), plugins.MultiPoint)
	for _, e := range extensionPoints(&plugins) {
		list := r.expand(path.Child(e.field), e, multiPoint)
		for _, w := range list {
			p.enable(w, e.point)
		}
		if len(list) == 0 && e.point&(atQueueSort|atBind) != 0 {
			r.failf(path, "kube-scheduler needs a %s plugin, and this profile disables it", e.field)
		}
	}
	for id, plugin := range registry {
		enabled := p.enabled[id]
		if enabled&plugin.needsPreFilter != 0 && enabled&atPreFilter == 0 {
			r.failf(path, "%s is enabled but not at preFilter, so every scheduling cycle would fail", plugin.name)
		}
		if enabled&plugin.needsPreScore != 0 && enabled&atPreScore == 0 {
			r.failf(path, "%s is enabled at score but not at preScore, so every scheduling cycle would fail", plugin.name)
		}
	}
	r.readArguments(at.Child("pluginConfig"), written.PluginConfig, p)
	return p
}

func (p *profile) enable(w weighted, at points) {
	p.enabled[w.id] |= at
	switch at {
	case atPreFilter:
		p.preFilters = append(p.preFilters, w.id)
	case atFilter:
		p.filters = append(p.filters, w.id)
	case atPostFilter:
		p.postFilters = append(p.postFilters, w.id)
	case atScore:
		p.scorers = append(p.scorers, w.id)
		p.weights[w.id] = 1
		if w.weight != 0 {
			p.weights[w.id] = int64(w.weight)
		}
	}
}

// mergeWithDefaults keeps the default order. A default that is named again takes the new weight, or none
// (apis/config/v1/default_plugins.go, mergePluginSet).
func (r *configReader) mergeWithDefaults(at *field.Path, set configv1.PluginSet) []weighted {
	added := r.enabledPlugins(at, set, ^points(0))
	r.checkDisabled(at, set)
	var merged []weighted
	for id := range pluginID(r.config.firstCustom) {
		plugin := &r.config.registry[id]
		if disables(set, plugin.name) {
			continue
		}
		w := weighted{id, plugin.weight}
		if i := slices.IndexFunc(added, func(w weighted) bool { return w.id == id }); i >= 0 {
			w = added[i]
			added = slices.Delete(added, i, i+1)
		}
		merged = append(merged, w)
	}
	return append(merged, added...)
}

// expand orders one point's plugins: those that override multiPoint, then multiPoint's, then the others
// (framework/runtime/framework.go, expandMultiPointPlugins).
func (r *configReader) expand(at *field.Path, e extensionPoint, multiPoint []weighted) []weighted {
	own := r.enabledPlugins(at, e.set, e.point)
	r.checkDisabled(at, e.set)
	var overriding, inherited, others []weighted
	for _, w := range own {
		if hasPlugin(multiPoint, w.id) && !disables(e.set, r.config.registry[w.id].name) {
			overriding = append(overriding, w)
		} else {
			others = append(others, w)
		}
	}
	for _, w := range multiPoint {
		plugin := r.config.registry[w.id]
		if plugin.extends&e.point != 0 && !disables(e.set, plugin.name) && !hasPlugin(own, w.id) {
			inherited = append(inherited, w)
		}
	}
	return slices.Concat(overriding, inherited, others)
}

func disables(set configv1.PluginSet, name string) bool {
	return slices.ContainsFunc(set.Disabled, func(p configv1.Plugin) bool { return p.Name == name || p.Name == "*" })
}

func (r *configReader) enabledPlugins(at *field.Path, set configv1.PluginSet, point points) []weighted {
	var list []weighted
	for i, plugin := range set.Enabled {
		path := at.Child("enabled").Index(i).Child("name")
		id, known := r.known(path, plugin.Name)
		switch {
		case !known:
		case r.config.registry[id].extends&point == 0:
			r.failf(path, "the plugin %q does not run at this extension point", plugin.Name)
		case hasPlugin(list, id):
			r.failf(path, "the plugin %q is enabled twice", plugin.Name)
		default:
			list = append(list, weighted{id, ptr.Deref(plugin.Weight, 0)})
		}
	}
	return list
}

// inactivePlugins were removed from kube-scheduler or wait behind a feature gate. Disabling one is harmless.
var inactivePlugins = []string{
	"AzureDiskLimits", "CinderLimits", "EBSLimits", "GCEPDLimits", "SelectorSpread",
	"NodeResourcesLeastAllocated", "NodeResourcesMostAllocated", "NodePreferAvoidPods",
	"DeferredPodScheduling", "GangScheduling", "PodGroupPodsCount", "TopologyPlacementGenerator",
}

// isKnownUpstream reports whether some version of kube-scheduler has the plugin.
func isKnownUpstream(name string) bool {
	return slices.Contains(inactivePlugins, name) || slices.ContainsFunc(builtins, func(r registration) bool { return r.name == name })
}

// checkDisabled is stricter than kube-scheduler, where a misspelt name leaves the plugin on in silence.
func (r *configReader) checkDisabled(at *field.Path, set configv1.PluginSet) {
	for i, plugin := range set.Disabled {
		if plugin.Name != "*" && !isKnownUpstream(plugin.Name) {
			r.known(at.Child("disabled").Index(i).Child("name"), plugin.Name)
		}
	}
}

func (r *configReader) known(at *field.Path, name string) (pluginID, bool) {
	id, found := r.config.lookup(name)
	if found {
		return id, true
	}
	if isKnownUpstream(name) {
		r.failf(at, "the plugin %q is not part of a default kube-scheduler %s", name, r.config.version)
		return id, false
	}
	var names []string
	for _, plugin := range r.config.registry {
		names = append(names, plugin.name)
	}
	hint := diag.Suggest(name, names)
	if hint == "" {
		hint = "; a custom plugin is a Rego package under schedtest.plugins, listed in `policies`"
	}
	r.failf(at, "unknown plugin %q%s", name, hint)
	return id, false
}
