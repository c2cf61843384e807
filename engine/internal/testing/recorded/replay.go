package recorded

import (
	"cmp"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"

	"github.com/schedtest/sched-test/engine/internal/choice"
	"github.com/schedtest/sched-test/engine/internal/cluster"
	"github.com/schedtest/sched-test/engine/internal/dra"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
	"github.com/schedtest/sched-test/engine/internal/scheduler"
)

// Disagreement is the first point at which our scheduler differs from a recording.
type Disagreement struct {
	Trace, Pod string
	// Cycle counts from 0.
	Cycle int
	// What is the sort of answer that differs, and Where the node or claim that it is about, if any.
	What, Where  string
	Theirs, Ours string
}

func (d *Disagreement) Error() string {
	return fmt.Sprintf("%s, cycle %d, pod %s: %s\n  kube-scheduler: %s\n  sched-test:     %s",
		d.Trace, d.Cycle, d.Pod, strings.TrimSpace(d.What+" "+d.Where), d.Theirs, d.Ours)
}

// differ compares two answers as they print, so an empty list equals a missing one.
func differ[T any](what, where string, theirs, ours T) *Disagreement {
	if a, b := fmt.Sprint(theirs), fmt.Sprint(ours); a != b {
		return &Disagreement{What: what, Where: where, Theirs: a, Ours: b}
	}
	return nil
}

// Replay plays a trace on our scheduler. The error is a *Disagreement, unless the trace is unreadable.
//
// It plays twice. First each way of asking has a scheduler to itself, whose caches then live as
// long as in a real run. Then one scheduler answers them all, which its caches must survive.
func Replay(trace *Trace) error {
	version, err := kubeversion.Parse(cmp.Or(trace.Kubernetes, kubeversion.Default.String()))
	if err != nil {
		return err
	}
	config, err := readConfig(trace, version)
	if err != nil {
		return err
	}
	apart := &player{canonical: scheduler.New(config), searching: scheduler.New(config), explaining: scheduler.New(config)}
	if err := apart.play(trace, version); err != nil {
		return err
	}
	one := scheduler.New(config)
	return (&player{canonical: one, searching: one, explaining: one}).play(trace, version)
}

func readConfig(trace *Trace, version kubeversion.Version) (*scheduler.Config, error) {
	if trace.Scheduler == nil {
		config, _ := scheduler.NewConfig(version, nil, nil)
		return config, nil
	}
	object, err := decode(trace.Scheduler)
	if err != nil {
		return nil, err
	}
	config, problems := scheduler.NewConfig(version, object, nil)
	if len(problems) > 0 {
		return nil, fmt.Errorf("%s: sched-test refuses a configuration that kube-scheduler takes: %v\n%s", trace.Name, problems, trace.Scheduler)
	}
	return config, nil
}

type player struct {
	mirror
	canonical, searching, explaining *scheduler.Scheduler
	// cycles and lastPod place a disagreement.
	cycles  int
	lastPod string
	forks   int
}

func (p *player) play(trace *Trace, version kubeversion.Version) (err error) {
	p.mirror = mirror{State: cluster.New(), pods: map[string]cluster.PodID{}}
	p.Kubernetes = version
	place := func(d *Disagreement) error {
		d.Trace, d.Cycle, d.Pod = trace.Name, p.cycles-1, p.lastPod
		return d
	}
	// As a disagreement, a panic gets shrunk too.
	defer func() {
		if cause := recover(); cause != nil {
			err = place(&Disagreement{What: "panic", Theirs: "none", Ours: fmt.Sprintf("%v\n%s", cause, debug.Stack())})
		}
	}()
	for _, event := range trace.Events {
		if event.Put != nil {
			if err := p.put(event.Put); err != nil {
				return err
			}
		} else if d := p.apply(event); d != nil {
			return place(d)
		}
	}
	return nil
}

func (p *player) apply(event Event) *Disagreement {
	switch {
	case event.Cycle != nil:
		p.cycles, p.lastPod = p.cycles+1, event.Cycle.Pod
		return p.compare(event.Cycle)
	case event.Bind != nil:
		return p.bind(event.Bind)
	case event.Nominate != nil:
		if pod := p.pods[event.Nominate.Pod]; p.Pods[pod].Nominated != cluster.NoNode {
			p.Nominate(pod, cluster.NoNode)
		}
		if node := event.Nominate.Node; node != "" {
			p.Nominate(p.pods[event.Nominate.Pod], p.NodeNamed(node))
		}
	case event.Delete != nil:
		p.delete(*event.Delete)
	case event.Terminate != "":
		p.terminate(p.pods[event.Terminate])
	case event.Tick:
		p.tick()
	case event.Fork:
		p.fork()
	}
	return nil
}

func (p *player) bind(b *Binding) *Disagreement {
	pod := p.pods[b.Pod]
	p.canonical.Bind(p.State, pod, p.NodeNamed(b.Node), choice.First{})
	for _, name := range slices.Sorted(maps.Keys(b.Volumes)) {
		claim := p.Object(cluster.KeyOf(cluster.Claims, p.Pods[pod].Template.Namespace, name)).Typed.(*corev1.PersistentVolumeClaim)
		if d := differ("volume of the claim", name, b.Volumes[name], claim.Spec.VolumeName); d != nil {
			return d
		}
	}
	return differ("devices", "", b.Devices, DeviceNames(dra.DevicesOf(p.State, &p.Pods[pod])))
}

// DeviceNames lists each as REQUEST=DRIVER/POOL/DEVICE, sorted.
func DeviceNames(results []resourcev1.DeviceRequestAllocationResult) (names []string) {
	for _, r := range results {
		names = append(names, r.Request+"="+r.Driver+"/"+r.Pool+"/"+r.Device)
	}
	slices.Sort(names)
	return names
}

// fork takes the schedulers down a branch that is then dropped, as the tie search does. The trace goes
// on with the state itself and with a fresh clone in turn.
func (p *player) fork() {
	branch := p.Clone()
	for id, pod := range branch.AllPods() {
		if !pod.Pending() && id%3 == 0 {
			branch.RemovePod(id, cluster.Deleted)
		}
	}
	for id, pod := range branch.AllPods() {
		if pod.Pending() {
			p.searching.Schedule(branch, id, &explorer{})
			if node := p.canonical.Schedule(branch, id, choice.First{}).Node; node != cluster.NoNode {
				p.canonical.Bind(branch, id, node, choice.First{})
			}
		}
	}
	if p.forks++; p.forks%2 == 0 {
		p.State = p.Clone()
	}
}
