package controlplane

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// generator writes a scenario that is small enough to search, and tight enough that the order of events matters.
type generator struct {
	*rand.Rand
	nodes     []string
	workloads []workload
	manifests []string
	replaced  bool
}

type workload struct {
	name, kind string
	replicas   int
}

func (w workload) ref() string { return strings.ToLower(w.kind) + "/" + w.name }

func pick[T any](r *rand.Rand, options ...T) T { return options[r.IntN(len(options))] }

func (g *generator) pick(options ...string) string { return pick(g.Rand, options...) }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

// Generate writes a random scenario, without its header.
func Generate(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	var text strings.Builder
	list := func(key string, items []string) {
		if len(items) > 0 {
			fmt.Fprintf(&text, "%s:\n- %s\n", key, strings.Join(items, "\n- "))
		}
	}
	if g.chance(25) {
		text.WriteString("arrival: together\n")
	}
	var nodes, pods, steps []string
	for range 2 + g.IntN(3) {
		nodes = append(nodes, g.node())
	}
	for _, name := range []string{"web", "api", "queue"}[:1+g.IntN(3)] {
		pods = append(pods, g.workload(name, g.pick("Deployment", "Deployment", "Deployment", "StatefulSet", "StatefulSet", "DaemonSet", "Job"), g.chance(15)))
	}
	for _, w := range g.workloads {
		if w.kind != "DaemonSet" && g.chance(50) {
			g.budget(w)
		}
	}
	for range 1 + g.IntN(3) {
		steps = append(steps, g.step())
	}
	list("nodes", nodes)
	list("manifests", g.manifests)
	list("pods", pods)
	list("steps", steps)
	return text.String()
}

func (g *generator) node() string {
	g.nodes = append(g.nodes, fmt.Sprint("n", len(g.nodes)))
	return fmt.Sprintf("{name: %s, zone: %s, cpu: %s, memory: 8Gi}", g.nodes[len(g.nodes)-1], []string{"a", "b", "c"}[(len(g.nodes)-1)%3], g.pick("2", "2", "3", "4"))
}

func (g *generator) cpu() string { return g.pick("250m", "500m", "800m", "1", "1500m") }

func (g *generator) workload(name, kind string, urgent bool) string {
	w := workload{name, kind, 1 + g.IntN(4)}
	g.workloads = append(g.workloads, w)
	fields := []string{"name: " + name, "kind: " + kind}
	add := func(field string) {
		if field != "" {
			fields = append(fields, field)
		}
	}
	if kind == "DaemonSet" {
		add(g.container(g.pick("100m", "500m")))
		add(g.pick("", "strategy: {rollingUpdate: {maxUnavailable: 2}}", "strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}"))
	} else {
		add(fmt.Sprint("replicas: ", w.replicas))
		add(g.container(g.cpu()))
		add(g.constraint(name))
	}
	if kind == "Deployment" {
		add(g.pick("", "", "strategy: Recreate", "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}", "strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 1}}"))
	}
	if urgent {
		add("priorityClassName: high")
		if class := "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 100}"; !slices.Contains(g.manifests, class) {
			g.manifests = append(g.manifests, class)
		}
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

func (g *generator) container(cpu string) string {
	requests := "requests: {cpu: " + cpu + ", memory: 1Gi}"
	if g.chance(12) {
		return "containers: [{name: main, ports: [{containerPort: 80, hostPort: 80}], resources: {" + requests + "}}]"
	}
	return requests
}

func (g *generator) constraint(name string) string {
	own := "labelSelector: {matchLabels: {app: " + name + "}}"
	return g.pick("", "", "", "", "",
		"affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: topology.kubernetes.io/zone, labelSelector: {matchLabels: {app: web}}}]}}",
		"topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway, "+own+"}]",
		"affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, "+own+"}]}}",
		"topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, "+own+"}]")
}

func (g *generator) budget(w workload) {
	bound := fmt.Sprint("minAvailable: ", 1+g.IntN(w.replicas))
	if w.kind != "Job" {
		bound = g.pick(bound, "maxUnavailable: 1", "maxUnavailable: 1", "maxUnavailable: 50%")
	}
	g.manifests = append(g.manifests, fmt.Sprintf(
		"{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: %s}, spec: {%s, selector: {matchLabels: {app: %[1]s}}}}", w.name, bound))
}

// step draws until it has one that applies.
func (g *generator) step() string {
	for {
		w := pick(g.Rand, g.workloads...)
		switch n := g.IntN(100); {
		case n < 15 && w.kind != "Job":
			return "restart: " + w.ref()
		case n >= 15 && n < 27 && w.kind != "Job":
			return fmt.Sprintf("patch: {%s: {spec: {template: {spec: {containers: [{name: main, image: 'app:%d', resources: {requests: {cpu: %s}}}]}}}}}", w.ref(), g.IntN(1000), g.cpu())
		case n >= 27 && n < 37 && (w.kind == "Deployment" || w.kind == "StatefulSet"):
			return fmt.Sprintf("scale: {%s: %d}", w.ref(), 1+g.IntN(5))
		case n >= 37 && n < 41 && w.kind == "StatefulSet":
			return "delete: pod/" + w.name + "-0"
		case n >= 41 && n < 63 && !g.replaced:
			return "drain: " + g.someNodes()
		case n >= 63 && n < 78 && !g.replaced:
			g.replaced = true
			return "replace: " + g.someNodes()
		case n >= 78 && n < 95:
			return "pods: " + g.workload(fmt.Sprint("urgent", len(g.workloads)), g.pick("Deployment", "Deployment", "StatefulSet", "DaemonSet", "Job"), true)
		case n >= 95:
			return "nodes: " + g.node()
		}
	}
}

func (g *generator) someNodes() string {
	order := g.Perm(len(g.nodes))
	if g.chance(60) {
		return g.nodes[order[0]]
	}
	return "[" + g.nodes[order[0]] + ", " + g.nodes[order[1]] + "]"
}
