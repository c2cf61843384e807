package kubelet

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/schedtest/sched-test/engine/internal/loop"
)

// LeastStart is how long its probes keep a pod from being ready. Each initial delay counts from
// the start of its container (doProbe in prober/worker.go), and a sidecar's startup probe holds up
// the containers after it.
func LeastStart(spec *corev1.PodSpec) (ready time.Duration) {
	var begun time.Duration
	for i := range spec.InitContainers {
		c := &spec.InitContainers[i]
		ready = max(ready, begun+initialDelay(c.ReadinessProbe))
		begun += initialDelay(c.StartupProbe)
	}
	for i := range spec.Containers {
		c := &spec.Containers[i]
		ready = max(ready, begun+initialDelay(c.StartupProbe), begun+initialDelay(c.ReadinessProbe))
	}
	return ready
}

// longest keeps sums of absurd delays from overflowing, and within what a scenario may last.
const longest = 24 * time.Hour

func seconds(n int64) time.Duration { return min(loop.After(0, n), longest) }

func initialDelay(probe *corev1.Probe) time.Duration {
	if probe == nil {
		return 0
	}
	return seconds(int64(probe.InitialDelaySeconds))
}

// LeastStop is how long a pod's preStop hooks sleep. They run side by side, and the grace period
// cuts them short (killContainer in kuberuntime/kuberuntime_container.go).
func LeastStop(spec *corev1.PodSpec) (gone time.Duration) {
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			if hooks := containers[i].Lifecycle; hooks != nil && hooks.PreStop != nil {
				gone = max(gone, sleepOf(hooks.PreStop))
			}
		}
	}
	return min(gone, seconds(ptr.Deref(spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)))
}

var sleepCommand = regexp.MustCompile(`(?:^|[\s/;&])sleep\s+(\d+(?:\.\d+)?)([smh]?)(?:$|[\s;&])`)

func sleepOf(hook *corev1.LifecycleHandler) time.Duration {
	if hook.Sleep != nil {
		return seconds(hook.Sleep.Seconds)
	}
	if hook.Exec == nil {
		return 0
	}
	found := sleepCommand.FindStringSubmatch(strings.Join(hook.Exec.Command, " "))
	if found == nil {
		return 0
	}
	slept, err := time.ParseDuration(found[1] + cmp.Or(found[2], "s"))
	if err != nil {
		return longest
	}
	return slept
}
