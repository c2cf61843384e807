package scenario

import (
	"cmp"
	"slices"

	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
)

// workloads reads pod short forms. Each is first rewritten as the manifest that it stands for, so
// that an error found in the object at any later time points at the short form's own line.
func (l *loader) workloads(list *document.Node, o manifest.Options) (items []Item) {
	for _, short := range list.Each() {
		object, errs := manifest.DecodeShortForm(l.expand(short), o)
		if l.Errs = append(l.Errs, errs...); object != nil {
			items = append(items, Item{Object: object})
		}
	}
	return items
}

func (l *loader) expand(short *document.Node) *document.Node {
	kind := "Pod"
	if short.Get("replicas") != nil {
		kind = "Deployment"
	}
	kind = cmp.Or(short.Get("kind").Str(), kind)
	l.checkShortForm(short, kind)

	text := func(key, value string) *document.Node { return short.New(key, document.String, value) }
	fields := func(key string, items ...*document.Node) *document.Node {
		return short.New(key, document.Map, "", items...)
	}
	name, namespace, annotations := short.Get("name"), short.Get("namespace"), short.Get("annotations")
	labels := cmp.Or(short.Get("labels"), fields("labels", name.As("app")))
	if kind == "Pod" {
		return fields("", text("apiVersion", "v1"), text("kind", kind), fields("metadata", name, namespace, labels, annotations), podSpec(short, kind))
	}
	template := fields("template", fields("metadata", labels, annotations), podSpec(short, kind))
	// Rules read their exemptions from the workload.
	metadata := fields("metadata", name, namespace, labels, annotations)
	if kind == "Job" {
		return fields("", text("apiVersion", "batch/v1"), text("kind", kind), metadata, fields("spec", short.Get("replicas").As("parallelism"), template))
	}
	strategy := short.Get("strategy")
	if strategy != nil && strategy.Kind == document.String {
		strategy = strategy.New("strategy", document.Map, "", strategy.As("type"))
	}
	if kind != "Deployment" {
		strategy = strategy.As("updateStrategy")
	}
	spec := fields("spec", fields("selector", labels.As("matchLabels")), strategy, template)
	if replicas := short.Get("replicas"); replicas != nil && kind != "DaemonSet" {
		spec.Items = append(spec.Items, replicas)
	}
	return fields("", text("apiVersion", "apps/v1"), text("kind", kind), metadata, spec)
}

func podSpec(short *document.Node, kind string) *document.Node {
	ownKeys := []string{"name", "namespace", "labels", "annotations", "replicas", "kind", "strategy", "image", "requests", "limits"}
	spec := short.New("spec", document.Map, "")
	for _, field := range short.Items {
		if !slices.Contains(ownKeys, field.Key) {
			spec.Items = append(spec.Items, field)
		}
	}
	if short.Get("containers") == nil {
		main := short.New("", document.Map, "",
			short.New("name", document.String, "main"),
			cmp.Or(short.Get("image"), short.New("image", document.String, "app")),
			short.New("resources", document.Map, "", short.Get("requests"), short.Get("limits")))
		spec.Items = append(spec.Items, short.New("containers", document.List, "", main))
	}
	for _, container := range slices.Concat(short.Get("containers").Each(), short.Get("initContainers").Each()) {
		if container.Kind == document.Map && container.Get("image") == nil {
			container.Items = append(container.Items, cmp.Or(short.Get("image"), container.New("image", document.String, "app")))
		}
	}
	if kind == "Job" && short.Get("restartPolicy") == nil {
		spec.Items = append(spec.Items, short.New("restartPolicy", document.String, "Never"))
	}
	return spec
}

// checkShortForm reports keys that would have no effect.
func (l *loader) checkShortForm(short *document.Node, kind string) {
	l.Namespace(short, "")
	if replicas := short.Get("replicas"); l.Whole(replicas, limits.Pods) != nil && (kind == "Pod" || kind == "DaemonSet") {
		l.Errs.Addf(replicas.KeyPos(), "a %s has no replicas", kind)
	}
	if strategy := short.Get("strategy"); strategy != nil && (kind == "Pod" || kind == "Job") && !short.Incomplete {
		l.Errs.Addf(strategy.KeyPos(), "a %s has no strategy; add replicas to make it a Deployment", kind)
	}
	lacksImage := func(container *document.Node) bool { return container.Get("image") == nil }
	if image, containers := short.Get("image"), short.Get("containers"); image != nil && containers != nil &&
		!slices.ContainsFunc(slices.Concat(containers.Each(), short.Get("initContainers").Each()), lacksImage) {
		l.Errs.Addf(image.KeyPos(), "image has no effect, since each container has its own")
	}
	for _, key := range []string{"requests", "limits"} {
		if field := short.Get(key); field != nil && short.Get("containers") != nil {
			l.Errs.Addf(field.KeyPos(), "%s is for the one container of a pod with no containers; put it under each container's resources", key)
		}
	}
}
