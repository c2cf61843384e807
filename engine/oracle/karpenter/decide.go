package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/karpenter/pkg/controllers/disruption"
	"sigs.k8s.io/karpenter/pkg/controllers/provisioning/scheduling"
	"sigs.k8s.io/karpenter/pkg/operator/options"
	"sigs.k8s.io/karpenter/pkg/test"
)

// decision is the outcome of provisioning, or of one method of disruption. Its lists are sorted.
type decision struct {
	Claims []claim `json:",omitempty"`
	// Placed has the pods for each node that exists, and Failed those with no place.
	Placed  map[string][]string `json:",omitempty"`
	Failed  []string            `json:",omitempty"`
	Removed []string            `json:",omitempty"`
	// Took is how long the scheduler ran, if that was asked.
	Took time.Duration `json:",omitempty"`
}

type claim struct {
	Pool        string
	Pods, Types []string
	// Offerings has each zone and capacity type in which it may be launched.
	Offerings []string
}

func ask(q *question) (map[string]decision, error) {
	// One worker, as with the chart's default of one cpu.
	ctx := options.ToContext(context.Background(), test.Options(test.OptionsFields{CPURequests: new(int64(1000))}))
	k, err := start(ctx, q)
	if err != nil {
		return nil, err
	}
	answers := map[string]decision{}
	for _, name := range q.Decisions {
		var d decision
		switch name {
		case "provision":
			d, err = k.provision(ctx)
		case "time":
			d, err = k.timeScheduler(ctx)
		default:
			d, err = k.disrupt(ctx, name)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		answers[name] = d
	}
	return answers, nil
}

// provision nominates nodes, so it is asked last.
func (k *karpenter) provision(ctx context.Context) (decision, error) {
	results, err := k.provisioner.Schedule(ctx)
	return describeAll(results), err
}

// timeScheduler times Solve alone, as Karpenter's own benchmark does.
func (k *karpenter) timeScheduler(ctx context.Context) (decision, error) {
	pods, err := k.provisioner.GetPendingPods(ctx)
	if err != nil {
		return decision{}, err
	}
	scheduler, err := k.provisioner.NewScheduler(ctx, pods, k.cluster.DeepCopyNodes(), nil)
	if err != nil {
		return decision{}, err
	}
	began := time.Now()
	results, err := scheduler.Solve(ctx, pods)
	took := time.Since(began)
	d := describeAll(results)
	d.Took = took
	return d, err
}

func describeAll(results scheduling.Results) decision {
	d := decision{Placed: map[string][]string{}}
	for _, c := range results.NewNodeClaims {
		d.Claims = append(d.Claims, describe(c))
	}
	for _, n := range results.ExistingNodes {
		if len(n.Pods) > 0 {
			d.Placed[n.Name()] = names(n.Pods)
		}
	}
	for pod := range results.PodErrors {
		d.Failed = append(d.Failed, pod.Name)
	}
	slices.Sort(d.Failed)
	return d
}

// unchanged stands for the check after 15 seconds, in which nothing happens here.
type unchanged struct{}

func (unchanged) Validate(_ context.Context, c disruption.Command, _ time.Duration) (disruption.Command, error) {
	return c, nil
}

// disrupt runs one method as the disruption controller does, short of carrying out its command.
func (k *karpenter) disrupt(ctx context.Context, name string) (decision, error) {
	var d decision
	recorder, valid := discardEvents{}, disruption.WithValidator(unchanged{})
	queue := disruption.NewQueue(k.client, recorder, k.cluster, k.clock, k.provisioner)
	shared := disruption.MakeConsolidation(k.clock, k.cluster, k.client, k.provisioner, k.cloud, recorder, queue)
	method, ok := map[string]disruption.Method{
		"empty":  disruption.NewEmptiness(shared, valid),
		"drift":  disruption.NewDrift(k.client, k.cluster, k.provisioner, recorder, k.clock),
		"multi":  disruption.NewMultiNodeConsolidation(shared, valid),
		"single": disruption.NewSingleNodeConsolidation(shared, valid),
	}[name]
	if !ok {
		return d, fmt.Errorf("there is no method %q", name)
	}
	candidates, totals, err := disruption.GetCandidatesWithTotals(ctx, k.cluster, k.client, recorder, k.clock, k.cloud, method.ShouldDisrupt, method.Class(), queue, nil)
	if err != nil || len(candidates) == 0 {
		return d, err
	}
	// The controller has each pool's cost from a tracker of all its nodes.
	for pool, total := range totals {
		total.TotalCost = k.costOf(pool)
		totals[pool] = total
	}
	if setter, ok := method.(disruption.NodePoolTotalsSetter); ok {
		setter.SetNodePoolTotals(totals)
	}
	budgets, err := disruption.BuildDisruptionBudgetMapping(ctx, k.cluster, k.clock, k.client, k.cloud, recorder, method.Reason())
	if err != nil {
		return d, err
	}
	commands, err := method.ComputeCommands(ctx, budgets, candidates...)
	for _, command := range commands {
		d.Removed = append(d.Removed, command.SourceNodeNames()...)
		for _, replacement := range command.Replacements {
			d.Claims = append(d.Claims, describe(replacement.NodeClaim))
		}
	}
	slices.Sort(d.Removed)
	return d, err
}

func (k *karpenter) costOf(pool string) (cost float64) {
	for n := range k.cluster.Nodes() {
		labels := n.Labels()
		for _, it := range k.cloud.InstanceTypes {
			if labels["karpenter.sh/nodepool"] == pool && it.Name == labels[corev1.LabelInstanceTypeStable] {
				price, _ := it.OfferingPrice(labels[corev1.LabelTopologyZone], labels["karpenter.sh/capacity-type"])
				cost += price
			}
		}
	}
	return cost
}

func describe(c *scheduling.NodeClaim) claim {
	types, offerings := sets.New[string](), sets.New[string]()
	for _, it := range c.InstanceTypeOptions {
		types.Insert(it.Name)
		for _, o := range it.Offerings.Available().Compatible(c.Requirements) {
			offerings.Insert(o.Zone() + "/" + o.CapacityType())
		}
	}
	return claim{Pool: c.NodePoolName, Pods: names(c.Pods), Types: sets.List(types), Offerings: sets.List(offerings)}
}

func names(pods []*corev1.Pod) []string {
	list := make([]string, len(pods))
	for i, pod := range pods {
		list[i] = pod.Name
	}
	slices.Sort(list)
	return list
}
