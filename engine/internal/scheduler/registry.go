package scheduler

// builtins are the plugins of the default profile, in its order (apis/config/v1/default_plugins.go, getDefaultPlugins).
var builtins = []registration{
	schedulingGatesPlugin,
	{name: "PrioritySort", extends: atQueueSort}, // The simulation's queue has this order.
	{name: "NodeName", extends: filtering},       // A pod that names its node is never scheduled.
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

// pluginID indexes Config.registry: the built-in plugins, then the user's.
type pluginID int32
