package gitops

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
)

// unknowns stands in for the values that only the cluster has: encrypted ones, and variables from
// objects that are not in the repository. Each becomes a placeholder, which does no harm unless it
// reaches a field that bears on scheduling.
type unknowns struct {
	// descriptions says what each placeholder stands for.
	descriptions sync.Map
	exist        atomic.Bool
}

const placeholderPrefix = "unknown-value-"

var placeholderForm = regexp.MustCompile(placeholderPrefix + `[0-9a-f]{8}`)

const unknownRemedy = "write that value in plain text, or give a stand-in for its ConfigMap or Secret in the cluster's file"

func (u *unknowns) placeholder(description string) string {
	text := fmt.Sprintf("%s%08x", placeholderPrefix, uint32(xxh3.HashString(description)))
	u.descriptions.Store(text, description)
	u.exist.Store(true)
	return text
}

// in describes the first placeholder in a text, or gives "".
func (u *unknowns) in(text string) string {
	if !strings.Contains(text, placeholderPrefix) {
		return ""
	}
	description, _ := u.descriptions.Load(placeholderForm.FindString(text))
	known, _ := description.(string)
	return known
}

// isWhole reports whether a text is one placeholder, and so could stand for a number or a boolean too.
func (u *unknowns) isWhole(text string) bool {
	_, is := u.descriptions.Load(text)
	return is
}

// hideEncrypted replaces what SOPS has encrypted in a document, and drops SOPS's own field.
func (u *unknowns) hideEncrypted(doc *document.Node) {
	if doc.Get("sops") == nil {
		return
	}
	doc.Items = slices.DeleteFunc(doc.Items, func(field *document.Node) bool { return field.Key == "sops" })
	for chain := range doc.Scalars() {
		if scalar := chain[len(chain)-1]; strings.HasPrefix(scalar.Text, "ENC[") {
			scalar.Text = u.placeholder("the encrypted value " + fieldPath(chain))
		}
	}
}

func fieldPath(chain []*document.Node) string {
	var keys []string
	for _, n := range chain[1:] {
		if n.Key != "" {
			keys = append(keys, n.Key)
		}
	}
	return document.Shorten(strings.Join(keys, "."))
}

func describeDoc(doc *document.Node) string {
	return describe(api.Key{Kind: doc.Get("kind").Str(), Name: doc.Get("metadata", "name").Str()})
}

// skipIfUnknown lists an object as not checked if a placeholder is in a field that bears on scheduling.
func (d *deployer) skipIfUnknown(doc *document.Node) bool {
	if !d.x.unknowns.exist.Load() {
		return false
	}
	for chain := range schedulingFields(doc) {
		scalar := chain[len(chain)-1]
		if unknown := d.x.unknowns.in(scalar.Key + scalar.Text); unknown != "" {
			d.skip(scalar.Pos(), fmt.Sprintf("%s sets %s of %s, which is left out", unknown, fieldPath(chain), describeDoc(doc)), unknownRemedy)
			d.unchecked[len(d.unchecked)-1].Digest = strconv.FormatUint(xxh3.Hash(doc.JSON()), 16)
			return true
		}
	}
	return false
}

// schedulingFields yields the scalars of an object that can bear on where pods run. Of a simulated
// kind that is all but what is known not to; of any other, what has a name that pod specs use.
func schedulingFields(doc *document.Node) iter.Seq[[]*document.Node] {
	group, _, _ := strings.Cut(doc.Get("apiVersion").Str(), "/")
	kind := doc.Get("kind").Str()
	bears := func(chain []*document.Node) bool { return hasKey(chain, isSchedulingKey) }
	switch {
	case kind == "CustomResourceDefinition" || kind == "ConfigMap" || kind == "Secret":
		return func(func([]*document.Node) bool) {}
	case kind == "Service":
		bears = func(chain []*document.Node) bool {
			return hasKey(chain, func(key string) bool { return key == "selector" })
		}
	case manifest.IsSimulated(doc):
		bears = func(chain []*document.Node) bool { return !hasKey(chain, isUnrelatedKey) && !namesListItem(chain) }
	case strings.HasSuffix(group, ".fluxcd.io") || IsDeployer(api.Key{Group: group, Kind: kind}):
		bears = func(chain []*document.Node) bool { return hasKey(chain, isSourceKey) && !hasKey(chain, isOverrideKey) }
	}
	return func(yield func([]*document.Node) bool) {
		for chain := range doc.Scalars() {
			if bears(chain) && !yield(chain) {
				return
			}
		}
	}
}

func hasKey(chain []*document.Node, matches func(key string) bool) bool {
	return slices.ContainsFunc(chain, func(n *document.Node) bool { return matches(n.Key) })
}

// namesListItem reports the name of a container, a port or a volume.
func namesListItem(chain []*document.Node) bool {
	last := len(chain) - 1
	return last >= 2 && chain[last].Key == "name" && slices.Contains([]string{"containers", "initContainers", "ports", "volumes"}, chain[last-2].Key)
}

func isUnrelatedKey(key string) bool {
	switch key {
	case "annotations", "image", "imagePullPolicy", "command", "args", "workingDir", "containerPort", "protocol", "serviceAccountName",
		"hostname", "subdomain", "nfs", "volumeAttributes", "volumeHandle", "mountOptions", "parameters", "description":
		return true
	}
	return manifest.IsUnrelated(key)
}

func isSchedulingKey(key string) bool {
	switch key {
	case "replicas", "replicaCount", "minReplicas", "maxReplicas", "minReplicaCount", "maxReplicaCount", "instances", "shards", "requests", "limits",
		"nodeSelector", "affinity", "tolerations", "topologySpreadConstraints", "priorityClassName", "storageClassName", "storageClass":
		return true
	}
	return false
}

// isSourceKey is for the fields of Flux and Argo CD that say what is deployed, and where.
func isSourceKey(key string) bool {
	switch key {
	case "path", "url", "ref", "chart", "chartRef", "sourceRef", "components", "targetNamespace", "releaseName", "repoURL", "targetRevision", "destination":
		return true
	}
	return false
}

// isOverrideKey is for those whose effect is judged on what they render.
func isOverrideKey(key string) bool {
	return key == "values" || key == "valuesObject" || key == "postBuild"
}

// schedulingDigests sums up each object's scheduling fields. An object that has none is left out.
func schedulingDigests(docs []*document.Node) map[string]uint64 {
	digests := map[string]uint64{}
	for _, doc := range docs {
		name := describeDoc(doc)
		for chain := range schedulingFields(doc) {
			digests[name] += xxh3.HashString(fieldPath(chain) + "=" + chain[len(chain)-1].Text)
		}
	}
	return digests
}
