package scheduler

import (
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
)

// builtins are the plugins of the default profile, in its order (apis/config/v1/default_plugins.go, getDefaultPlugins).
var builtins = []registration{
	schedulingGatesPlugin,
	{name: "PrioritySort", extends: atQueueSort},                        // The simulation's queue has this order.
	{name: "NodeName", extends: filtering, extendsWith: preFilterIsNew}, // A pod that names its node is never scheduled.
	nodeUnschedulablePlugin,
	taintTolerationPlugin,
	nodeAffinityPlugin,
	nodePortsPlugin,
	nodeResourcesFitPlugin,
	volumeRestrictionsPlugin,
	nodeVolumeLimitsPlugin,
	volumeBindingPlugin,
	volumeZonePlugin,
	podTopologySpreadPlugin,
	interPodAffinityPlugin,
	dynamicResourcesPlugin,
	defaultPreemptionPlugin,
	balancedAllocationPlugin,
	imageLocalityPlugin,
	{name: "DefaultBinder", extends: atBind},
	nodeDeclaredFeaturesPlugin,
}

var preFilterIsNew = map[points]kubeversion.Feature{atPreFilter: kubeversion.NodeNamePreFilter}

// builtinsOf is builtins as some version has them.
func builtinsOf(version kubeversion.Version) (plugins []registration) {
	for _, plugin := range builtins {
		for at, feature := range plugin.extendsWith {
			if !version.Has(feature) {
				plugin.extends &^= at
			}
		}
		if plugin.feature == nil || version.Has(*plugin.feature) {
			plugins = append(plugins, plugin)
		}
	}
	return plugins
}

// pluginID indexes Config.registry: the built-in plugins, then the user's.
type pluginID int32
