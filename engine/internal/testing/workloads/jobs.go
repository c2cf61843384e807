package workloads

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"
)

// Job is an everyday command on a cluster of unlike workloads. docs/performance.md describes each.
type Job struct {
	Name string
	// Command has the arguments of a job that is no scenario.
	Command string
	// OnlySchedules is set if kube-scheduler can do the same work.
	OnlySchedules bool
	scenario      func(nodes int) scenario
}

// The files that the commands of Jobs read.
const (
	ClusterFile = "cluster.yaml"
	BaseFile    = "base.yaml"
	ChangeFile  = "change.yaml"
)

const check = "check --cluster " + ClusterFile + " --base " + BaseFile + " " + ChangeFile

// Jobs run in a folder that WriteJobs has filled.
var Jobs = []Job{
	{Name: "check", Command: check + " --ties first"},
	{Name: "proved-check", Command: check + " --ties prove"},
	{Name: "survive-zone", Command: check + " --ties first --survive zone"},
	{Name: "survive-node", Command: check + " --ties first --survive node"},
	{Name: "rule", Command: check + " --ties first --policy rule.rego"},
	{Name: "capacity", Command: "capacity --cluster " + ClusterFile + " " + ChangeFile},
	{Name: "plugin", scenario: withPlugin},
	{Name: "replace", scenario: replacePool, OnlySchedules: true},
	{Name: "claims", scenario: claims, OnlySchedules: true},
	{Name: "outage", scenario: outage, OnlySchedules: true},
	{Name: "grow", scenario: grow},
	{Name: "shrink", scenario: shrink},
}

// File is the name of the job's scenario.
func (j Job) File() string { return j.Name + ".yaml" }

// Args are those of sched-test.
func (j Job) Args() []string {
	if j.Command == "" {
		return []string{"run", "--ties", "first", j.File()}
	}
	return strings.Fields(j.Command)
}

const rule = `package schedtest.rules.reserved

deny contains {"msg": "it runs on a reserved node", "object": pod} if {
	some pod in input.pods
	input.nodes[pod.spec.nodeName].metadata.labels.pool == "reserved"
}
`

const plugin = `package schedtest.plugins.quiet

reject contains "the node is reserved" if input.node.metadata.labels.pool == "reserved"

score := 100 - min([100, count(input.pods)])
`

// WriteJobs writes all that Jobs read, for a cluster of so many nodes.
func WriteJobs(dir string, nodes int) error {
	in := func(file string) string { return filepath.Join(dir, file) }
	s := newSnapshot(nodes)
	err := errors.Join(writeObjects(in(ClusterFile), s.objects), writeObjects(in(BaseFile), s.base), writeObjects(in(ChangeFile), s.change),
		writeFile(in("rule.rego"), []byte(rule)), writeFile(in("plugin.rego"), []byte(plugin)))
	for _, j := range Jobs {
		if j.scenario != nil {
			err = errors.Join(err, write(in(j.File()), j.scenario(nodes)))
		}
	}
	return err
}

var allRun = list[expectation]{{Pods: "*"}}

func withPlugin(int) scenario {
	profile := configv1.KubeSchedulerProfile{Plugins: &configv1.Plugins{MultiPoint: configv1.PluginSet{Enabled: []configv1.Plugin{{Name: "quiet"}}}}}
	return scenario{
		Cluster: ClusterFile, Policies: "plugin.rego", Steps: list[step]{{Apply: ChangeFile, Expect: allRun}},
		Scheduler: &schedulerConfig{APIVersion: configv1.SchemeGroupVersion.String(), Kind: "KubeSchedulerConfiguration", Profiles: []configv1.KubeSchedulerProfile{profile}},
	}
}

func replacePool(int) scenario {
	return scenario{Cluster: ClusterFile, Steps: list[step]{{Replace: "pool=pool0", Expect: allRun}}}
}

func claims(nodes int) scenario {
	s := scenario{Nodes: list[pool]{largerPool(nodes)}, Manifests: list[manifest]{{storageClass()}}, Expect: allRun}
	random := rand.New(rand.NewPCG(2, 2))
	for i := range nodes {
		s.Manifests = append(s.Manifests, manifest{statefulSet(metav1.ObjectMeta{Name: fmt.Sprint("db", i)}, 100+10*random.IntN(120))})
	}
	return s
}

// outage leaves too little room, so pods preempt, and only those of the highest priority all run.
func outage(nodes int) scenario {
	priorities := []string{"high", "middle", "low"}
	s := scenario{Nodes: list[pool]{largerPool(nodes)}, Pods: unlikeApps(4 * nodes)}
	for i, name := range priorities {
		s.Manifests = append(s.Manifests, priorityClass(name, int32(len(priorities)-i)))
	}
	for i := range s.Pods {
		s.Pods[i].PriorityClassName = priorities[i%len(priorities)]
	}
	s.Steps = list[step]{{Remove: corev1.LabelTopologyZone + "=" + zones[0], Expect: list[expectation]{{Pods: s.Pods[0].Name}}}}
	return s
}

func grow(nodes int) scenario {
	p := largerPool(0)
	p.Autoscale = &poolSizes{Min: len(zones), Max: 2 * nodes}
	return scenario{Nodes: list[pool]{p}, Pods: unlikeApps(4 * nodes), Steps: list[step]{{Wait: "10m", Expect: allRun}}}
}

func shrink(nodes int) scenario {
	s := grow(nodes)
	s.Steps = append(s.Steps, step{Scale: map[string]int{"deployment/*": 1}}, step{Wait: "6h", Expect: allRun})
	return s
}

func largerPool(count int) pool {
	p := nodePool(count)
	p.CPU = 8
	return p
}

// unlikeApps fill a little under one node of largerPool for every four.
func unlikeApps(count int) (apps list[deployment]) {
	random := rand.New(rand.NewPCG(3, 3))
	for i := range count {
		app := fmt.Sprint("app", i)
		where := []placement{{}, {}, spread(app, corev1.LabelTopologyZone, corev1.ScheduleAnyway), apart(app)}
		apps = append(apps, deployment{
			Name: app, Replicas: 1 + random.IntN(4), placement: where[random.IntN(len(where))],
			Requests: requests{CPU: millicores(100 + 10*random.IntN(120)), Memory: fmt.Sprint(128+random.IntN(1800), "Mi")},
		})
	}
	return apps
}
