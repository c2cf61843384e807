package scenariotest

import (
	"fmt"
)

func (w *writer) step() string {
	i := w.IntN(len(w.kinds))
	switch n := w.IntN(19); {
	case w.autoscaled && w.oneIn(2):
		return "wait: " + w.oneOf("30s", "2m", "12m")
	case w.Races && w.oneIn(2):
		if w.scales(i) && w.oneIn(2) || w.kinds[i] == "DaemonSet" {
			return "restart: " + w.ref(i)
		}
		return w.oneOf("drain: "+w.node(), "replace: pool", "delete: 'pod/*-0'")
	case w.kinds[i] == "CronJob" && !w.oneIn(3):
		return w.runOfCronJob(i)
	case w.kinds[i] == "Job" && w.oneIn(4):
		return "complete: " + w.ref(i)
	case w.oneIn(10):
		return w.patch(i)
	case w.snapshot && w.oneIn(5):
		return w.oneOf("restart: deployment/live", "scale: {deployment/live: 1}", "scale: {deployment/live: 3}")
	case n < 2 && w.scales(i):
		return fmt.Sprintf("scale: {%s: %d}", w.ref(i), w.IntN(w.Replicas+1))
	case n < 5 && (w.scales(i) || w.kinds[i] == "DaemonSet"):
		return "restart: " + w.ref(i)
	case n < 8:
		w.picked = true
		return fmt.Sprintf("%s: {any: %s}", w.oneOf("drain", "drain", "fail", "remove"), w.oneOf("zone", "node", "node, among: '*-1'", "node"))
	case n < 11:
		return w.oneOf("drain", "drain", "fail", "cordon", "replace", "recover") + ": " + w.someNodes()
	case n == 11:
		return fmt.Sprintf("taint: {%s: '%s=v:NoExecute'}", w.someNodes(), w.oneOf("k", "k", "node.kubernetes.io/out-of-service"))
	case n == 12:
		return fmt.Sprintf("label: {%s: %s}", w.someNodes(), w.oneOf("disk=ssd", "disk=ssd", zoneLabel+"=b"))
	case n < 15:
		return "apply: " + w.workload()
	case n == 15:
		return w.oneOf("delete: 'pod/*-0'", "delete: 'pod/*-0'", "nodes: {name: spare, count: 2, zones: [a], cpu: 2}", "nodes: {name: pool, count: 2}", "nodes: {name: twin, like: pool}")
	default:
		return "wait: " + w.oneOf("25s", "305s", "6m")
	}
}

// runOfCronJob completes only what it has triggered, since anything else is an error.
func (w *writer) runOfCronJob(i int) string {
	if w.triggered[i] && w.oneIn(2) {
		w.triggered[i] = false
		return "complete: " + w.ref(i)
	}
	w.triggered[i] = true
	return "trigger: " + w.ref(i)
}

func (w *writer) patch(i int) string {
	if !w.scales(i) && w.kinds[i] != "DaemonSet" || w.oneIn(3) {
		return fmt.Sprintf("patch: {node/%s: %s}", w.node(), w.oneOf("{metadata: {labels: {disk: ssd}}}", "{spec: {unschedulable: true}}", "{metadata: {labels: {"+zoneLabel+": b}}}"))
	}
	return fmt.Sprintf("patch: {%s: {spec: {template: {spec: {%s}}}}}", w.ref(i), w.oneOf(
		"nodeSelector: {"+hostLabel+": "+w.node()+"}", "nodeSelector: {"+zoneLabel+": a}", "priorityClassName: high",
		"containers: [{name: main, resources: {requests: {cpu: 1500m}}}]"))
}

func (w *writer) expectation() string {
	pods := fmt.Sprintf("w%d", w.IntN(len(w.kinds)))
	if w.oneIn(5) {
		pods = w.oneOf(pods+"-0", pods+"-1", "'*-1'", "'*-2'")
	}
	if w.oneIn(12) {
		return w.oneOf("{blocked: false}", "{nodes: "+w.someNodes()+", optional: true, count: 1}")
	}
	n := w.IntN(3)
	return fmt.Sprintf("{pods: %s, optional: true, %s}", pods, w.oneOf(
		fmt.Sprintf("running: '>=%d'", n), fmt.Sprintf("pending: %d", n), fmt.Sprintf("evicted: '<=%d'", n), fmt.Sprintf("preempted: %d", n),
		fmt.Sprintf("minRunning: %d", n), "total: '>=0', neverOn: "+w.someNodes(), "total: '>=0', onlyOn: "+w.someNodes(),
		"total: '>=0', spread: {over: zone, maxSkew: 1}", "total: '>=0', spread: {over: node, maxPerDomain: 1}", "total: '>=0', apartFrom: {pods: w0}",
	))
}
