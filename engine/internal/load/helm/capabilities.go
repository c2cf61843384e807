package helm

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/kinds"
	"github.com/schedtest/sched-test/engine/internal/kubeversion"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
)

// Cluster is what a chart can find out about the cluster.
type Cluster struct {
	Kubernetes kubeversion.Version
	// APIVersions are those that the user says it serves.
	APIVersions []string
	// shownAPIs are those that its objects show, as GROUP/VERSION and GROUP/VERSION/KIND.
	shownAPIs map[string]bool
	// releases has NAMESPACE/NAME of those that are installed.
	releases map[string]bool
}

// With gives the cluster once it holds some more objects. A custom object, or its definition, shows
// that its API is served.
func (c Cluster) With(objects []*api.Object) Cluster {
	next := Cluster{c.Kubernetes, c.APIVersions, map[string]bool{}, map[string]bool{}}
	maps.Copy(next.shownAPIs, c.shownAPIs)
	maps.Copy(next.releases, c.releases)
	for _, o := range objects {
		if annotations := o.Typed.GetAnnotations(); o.Live && annotations[ReleaseNameAnnotation] != "" {
			next.releases[annotations[ReleaseNamespaceAnnotation]+"/"+annotations[ReleaseNameAnnotation]] = true
		}
		if o.Live && o.Origin != nil && o.Origin.Tool == api.Helm {
			next.releases[o.Origin.Name] = true
		}
		if o.Kind == "CustomResourceDefinition" {
			spec := manifest.Tree(o).Get("spec")
			for _, version := range spec.Get("versions").Each() {
				if version.Get("served").IsTrue() {
					next.serve(spec.Get("group").Str() + "/" + version.Get("name").Str() + "/" + spec.Get("names", "kind").Str())
				}
			}
		} else if strings.Contains(o.Group, ".") && !kinds.BuiltIn(o.Group, o.Kind) {
			next.serve(o.Group + "/" + o.Version + "/" + o.Kind)
		}
	}
	return next
}

// Helm puts these on each object of a release.
const (
	ReleaseNameAnnotation      = "meta.helm.sh/release-name"
	ReleaseNamespaceAnnotation = "meta.helm.sh/release-namespace"
)

// serve adds GROUP/VERSION/KIND, and with it GROUP/VERSION.
func (c Cluster) serve(name string) {
	c.shownAPIs[name], c.shownAPIs[path.Dir(name)] = true, true
}

func (j *rendering) capabilities() (*common.Capabilities, error) {
	version, err := common.ParseKubeVersion(cmp.Or(j.KubeVersion, j.cluster.Kubernetes.GitVersion()))
	if err != nil {
		return nil, fmt.Errorf("kubeVersion: %w", err)
	}
	served := slices.Concat(j.APIVersions, j.cluster.APIVersions, slices.Sorted(maps.Keys(j.cluster.shownAPIs)))
	for _, k := range kinds.All() {
		if kinds.Stable(k.Versions[0]) && j.cluster.Kubernetes.Serves(schema.GroupVersionKind{Group: k.Group, Version: k.Versions[0], Kind: k.Name}) {
			served = append(served, k.APIVersion(k.Versions[0]), k.APIVersion(k.Versions[0])+"/"+k.Name)
		}
	}
	served = append(served, "autoscaling/v1", "autoscaling/v1/HorizontalPodAutoscaler")
	return &common.Capabilities{KubeVersion: *version, APIVersions: served, HelmVersion: common.DefaultCapabilities.HelmVersion}, nil
}

var apiQuestion = regexp.MustCompile(`APIVersions\.Has\s+"([\w-]+\.[\w.-]+/[\w/]+)"`)

// askedAPIs lists the custom APIs in the templates that an error names.
func askedAPIs(chart *helmchart.Chart, failure string) (apis []string) {
	for _, template := range chart.Templates {
		if strings.Contains(failure, path.Join(chart.ChartFullPath(), template.Name)) {
			for _, m := range apiQuestion.FindAllSubmatch(template.Data, -1) {
				apis = append(apis, string(m[1]))
			}
		}
	}
	for _, dependency := range chart.Dependencies() {
		apis = append(apis, askedAPIs(dependency, failure)...)
	}
	slices.Sort(apis)
	return slices.Compact(apis)
}
