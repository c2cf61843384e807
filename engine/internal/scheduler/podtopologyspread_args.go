package scheduler

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"
)

// spreadArgs has the constraints of pods that have none, and whether those are the system's.
type spreadArgs struct {
	defaults []corev1.TopologySpreadConstraint
	system   bool
}

var systemConstraints = []corev1.TopologySpreadConstraint{
	{TopologyKey: corev1.LabelHostname, MaxSkew: 3, WhenUnsatisfiable: corev1.ScheduleAnyway},
	{TopologyKey: corev1.LabelTopologyZone, MaxSkew: 5, WhenUnsatisfiable: corev1.ScheduleAnyway},
}

func configureSpread(r *argsReader) factory {
	at, written := r.path, decodeArgs[configv1.PodTopologySpreadArgs](r)
	args := &spreadArgs{systemConstraints, true}
	switch written.DefaultingType {
	case configv1.ListDefaulting:
		args.defaults, args.system = written.DefaultConstraints, false
	case configv1.SystemDefaulting, "":
		if len(written.DefaultConstraints) > 0 {
			r.failf(at.Child("defaultingType"), "must be List when there are defaultConstraints")
		}
	default:
		r.failf(at.Child("defaultingType"), "%q is not System or List", written.DefaultingType)
	}
	for i, c := range written.DefaultConstraints {
		path := at.Child("defaultConstraints").Index(i)
		r.checkRange(path.Child("maxSkew"), int64(c.MaxSkew), 1, math.MaxInt32)
		r.checkLabelName(path.Child("topologyKey"), c.TopologyKey)
		if c.WhenUnsatisfiable != corev1.DoNotSchedule && c.WhenUnsatisfiable != corev1.ScheduleAnyway {
			r.failf(path.Child("whenUnsatisfiable"), "%q is not DoNotSchedule or ScheduleAnyway", c.WhenUnsatisfiable)
		}
		if c.LabelSelector != nil {
			r.failf(path.Child("labelSelector"), "is not allowed: it is deduced for each pod")
		}
		if slices.ContainsFunc(written.DefaultConstraints[:i], func(o corev1.TopologySpreadConstraint) bool {
			return o.TopologyKey == c.TopologyKey && o.WhenUnsatisfiable == c.WhenUnsatisfiable
		}) {
			r.failf(path, "another constraint has the same topologyKey and whenUnsatisfiable")
		}
	}
	return args
}

// TopologyKeys lists the node labels that default spread constraints read.
func (c *Config) TopologyKeys() []string {
	var keys []string
	for _, p := range c.profiles {
		for _, constraint := range argsOf[*spreadArgs](p).defaults {
			keys = append(keys, constraint.TopologyKey)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
