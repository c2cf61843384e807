package gitops

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
)

// inCluster is the destination of what is deployed to the cluster that the tool runs in.
const inCluster = "in-cluster"

func destinationName(written string) string {
	if name := strings.TrimSuffix(written, "/"); name != "" && name != "https://kubernetes.default.svc" {
		return name
	}
	return inCluster
}

// destinationOf reads an Application's destination, or the kubeConfig of an object of Flux.
func destinationOf(spec *document.Node) string {
	return destinationName(cmp.Or(spec.Get("destination", "name").Str(), spec.Get("destination", "server").Str(),
		spec.Get("kubeConfig", "secretRef", "name").Str(), spec.Get("kubeConfig", "configMapRef", "name").Str()))
}

// settleDestinations deals with the deployers for other clusters. Where the user chose none and only
// one cluster gets workloads, that is the one under test.
func (x *expansion) settleDestinations() {
	others := destinationsOf(x.elsewhere)
	if x.Destination == "" && len(others) == 1 && !slices.ContainsFunc(x.done, (*deployer).mayRunPods) {
		x.chosen, x.pending, x.elsewhere = others[0], x.elsewhere, nil
		x.followAll()
	}
	x.digestUnknownSources()
	switch {
	case x.Destination == "":
		for _, d := range x.elsewhere {
			d.skip(d.object.Pos, "it deploys to another cluster, "+document.Shorten(d.destination), "choose the cluster to check with --destination, out of "+strings.Join(x.destinations(), ", "))
			d.unchecked[0].Digest = x.digestOfTrial(d)
			x.Unchecked = append(x.Unchecked, d.unchecked...)
		}
	case x.MayLackDestination || len(x.Errs) > 0:
	case !slices.Contains(x.destinations(), x.chosen):
		x.Errs.Addf(diag.Pos{}, "nothing deploys to the destination %q; there are %s", x.Destination, strings.Join(x.destinations(), ", "))
	}
	for _, d := range x.done {
		// What could not be followed in the managing cluster may be what deploys to this one.
		if d.destination != x.chosen {
			x.Unchecked = append(x.Unchecked, d.unchecked...)
		}
	}
}

func (d *deployer) mayRunPods() bool {
	return len(d.unchecked) > 0 || slices.ContainsFunc(d.objects, func(o *api.Object) bool {
		return !IsDeployer(o.Key) && manifest.HasPodSpec(manifest.Tree(o))
	})
}

func (x *expansion) destinations() []string {
	return destinationsOf(slices.Concat(x.done, x.elsewhere))
}

func destinationsOf(deployers []*deployer) (names []string) {
	for _, d := range deployers {
		names = append(names, d.destination)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
