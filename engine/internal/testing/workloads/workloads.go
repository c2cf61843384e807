// Package workloads writes the scenarios that speed is measured on.
package workloads

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Workload names one scenario, or a folder of them.
type Workload string

// The workloads. docs/performance.md describes each.
const (
	Basic        Workload = "basic"
	Spread       Workload = "spread"
	AntiAffinity Workload = "anti-affinity"
	Preemption   Workload = "preemption"
	Mixed500     Workload = "mixed-500"
	Mixed5000    Workload = "mixed-5000"
	Suite        Workload = "suite"
	Proof        Workload = "proof"
)

// SuiteSize is the number of scenarios in Suite.
const SuiteSize = 1000

// Placement lists the workloads that measure placing many pods, with no search of ties.
var Placement = []Workload{Basic, Spread, AntiAffinity, Preemption, Mixed500, Mixed5000}

// Write puts the workload in dir and returns its file or, for Suite, its folder.
func (w Workload) Write(dir string) (string, error) {
	path := filepath.Join(dir, string(w))
	if w != Suite {
		return path + ".yaml", write(path+".yaml", w.scenario())
	}
	for i := range SuiteSize {
		if err := write(filepath.Join(path, fmt.Sprintf("case%d.yaml", i)), suiteCase(i)); err != nil {
			return "", err
		}
	}
	return path, nil
}

// Pods is the number of pods that one of Placement asks for.
func (w Workload) Pods() int {
	s, total := w.scenario(), 0
	for _, step := range s.Steps {
		s.Pods = append(s.Pods, step.Pods...)
	}
	for _, d := range s.Pods {
		total += d.Replicas
	}
	return total
}

func (w Workload) scenario() scenario {
	switch w {
	case Basic:
		return web(5000, 10000, placement{})
	case Spread:
		return web(5000, 10000, spread("web", corev1.LabelTopologyZone, corev1.DoNotSchedule))
	case AntiAffinity:
		return web(5000, 4000, apart("web"))
	case Preemption:
		return preemption()
	case Mixed500:
		return mixed(500)
	case Mixed5000:
		return mixed(5000)
	case Proof:
		return proof()
	}
	panic("no single scenario is called " + w)
}

func write(path string, s scenario) error {
	s.APIVersion, s.Kind = "sched-test/v1", "Scenario"
	text, err := json.MarshalIndent(s, "", " ")
	if err != nil {
		return err
	}
	return writeFile(path, text)
}

func writeFile(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o644)
}

func web(nodes, replicas int, where placement) scenario {
	small := requests{CPU: millicores(100), Memory: "500Mi"}
	return scenario{
		Nodes:  list[pool]{nodePool(nodes)},
		Pods:   list[deployment]{{Name: "web", Replicas: replicas, Requests: small, placement: where}},
		Expect: list[expectation]{{Pods: "web"}},
	}
}

func proof() scenario {
	s := web(60, 30, spread("web", corev1.LabelTopologyZone, corev1.DoNotSchedule))
	s.Nodes[0].Memory = "16Gi"
	s.Pods[0].Requests = requests{CPU: millicores(500), Memory: "512Mi"}
	s.Expect[0].Spread = &spreadOver{Over: "zone", MaxSkew: new(0)}
	s.Steps = loseAnyZone(20)
	return s
}

func preemption() scenario {
	return scenario{
		Nodes:     list[pool]{nodePool(5000)},
		Pods:      list[deployment]{{Name: "low", Replicas: 20000, Requests: requests{CPU: millicores(900)}}},
		Manifests: list[manifest]{priorityClass("high", 10)},
		Steps: list[step]{{
			Pods:   list[deployment]{{Name: "high", Replicas: 2000, PriorityClassName: "high", Requests: requests{CPU: intstr.FromInt32(3)}}},
			Expect: list[expectation]{{Pods: "high"}, {Pods: "low", Preempted: 6000}},
		}},
	}
}

// mixed has unlike nodes and as many templates as nodes, so that no one cache carries the run.
func mixed(nodes int) scenario {
	const pools = 20
	random := newTwister(uint32(nodes))
	tier := func(i int) map[string]string { return map[string]string{"tier": fmt.Sprintf("t%d", i)} }

	s := scenario{Expect: allRun}
	for i := range pools {
		p := nodePool(nodes / pools)
		p.Name, p.Labels = fmt.Sprintf("pool%d", i), tier(i%2)
		p.CPU, p.Memory = oneOf(random, 16, 32, 64), oneOf(random, "64Gi", "128Gi")
		s.Nodes = append(s.Nodes, p)
	}
	for i := range nodes {
		app := fmt.Sprintf("app%d", i)
		s.Pods = append(s.Pods, deployment{
			Name:     app,
			Replicas: oneOf(random, 3, 12, 30, 75),
			Requests: requests{CPU: millicores(10 * random.between(5, 60)), Memory: fmt.Sprintf("%dMi", random.between(64, 1500))},
			placement: oneOf(random, placement{}, placement{},
				spread(app, corev1.LabelTopologyZone, corev1.DoNotSchedule),
				spread(app, corev1.LabelHostname, corev1.ScheduleAnyway),
				apart(app),
				placement{NodeSelector: tier(random.between(0, 1))}),
		})
	}
	return s
}

func suiteCase(i int) scenario {
	s := web(3+i%7, 3, spread("web", corev1.LabelTopologyZone, corev1.DoNotSchedule))
	s.Pods[0].Requests = requests{CPU: millicores(100 + i)}
	s.Expect[0].Spread = &spreadOver{Over: "zone", MinDomains: 3}
	s.Steps = loseAnyZone(2)
	return s
}

func loseAnyZone(running int) list[step] {
	return list[step]{{Fail: &anyDomain{Any: "zone"}, Expect: list[expectation]{{Pods: "web", Running: running}}}}
}

var zones = []string{"a", "b", "c"}

func nodePool(count int) pool {
	return pool{Name: "node", Count: count, Zones: zones, CPU: 4, Memory: "32Gi"}
}

func millicores(n int) intstr.IntOrString {
	return intstr.FromString(fmt.Sprintf("%dm", n))
}

func spread(app, key string, when corev1.UnsatisfiableConstraintAction) placement {
	return placement{Spread: []corev1.TopologySpreadConstraint{
		{MaxSkew: 1, TopologyKey: key, WhenUnsatisfiable: when, LabelSelector: selectApp(app)},
	}}
}

func apart(app string) placement {
	return placement{Affinity: &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{
			{TopologyKey: corev1.LabelHostname, LabelSelector: selectApp(app)},
		},
	}}}
}

func selectApp(app string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}
}
