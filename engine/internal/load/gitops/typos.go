package gitops

import (
	"slices"
	"strings"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// kindsByGroup has the kinds of kindOf.
var kindsByGroup = map[string][]string{
	fluxKustomizeGroup:       {"Kustomization"},
	"helm.toolkit.fluxcd.io": {"HelmRelease"},
	argoGroup:                {"Application", "ApplicationSet"},
}

// checkKind refuses a typo that would make a deployer pass for some custom object.
func checkKind(o *api.Object, errs *diag.List) {
	for group := range kindsByGroup { // at most one matches
		if o.Group == group {
			if meant := diag.Misspelt(o.Kind, kindsByGroup[group]); meant != "" {
				errs.Addf(o.Locate("kind"), "%s has no kind %q; did you mean %q?", group, o.Kind, meant)
			}
		} else if slices.Contains(kindsByGroup[group], o.Kind) && diag.Misspelt(o.Group, []string{group}) != "" {
			errs.Addf(o.Locate("apiVersion"), "unknown API group %q; did you mean %q?", o.Group, group)
		}
	}
}

// decisiveFields change what is deployed, where they belong.
var decisiveFields = strings.Fields("components dependsOn destination directory helm images kustomize namespace parameters patches path postBuild postRenderers " +
	"recurse releaseName replicaCount replicas resources substitute substituteFrom targetNamespace valueFiles values valuesFiles valuesFrom valuesObject version")

// checkFields refuses evident typos only, since the tool may be newer than this program. A field at the
// wrong level is listed as not checked.
func (d *deployer) checkFields(n *document.Node, fields string) {
	known := strings.Fields(fields)
	for _, field := range n.Fields() {
		if meant := diag.Misspelt(field.Key, known); meant != "" {
			d.errorf(field.KeyPos(), "unknown field %q; did you mean %q?", field.Key, meant)
		} else if slices.Contains(decisiveFields, field.Key) && !slices.Contains(known, field.Key) {
			d.skip(field.KeyPos(), "the field "+field.Key+" does not belong at this level, and was ignored", "check its indentation")
		}
	}
}
