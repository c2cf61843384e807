package gitops

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/kustomize"
)

// buildKustomization follows Build in Argo CD's util/kustomize, which runs `kustomize edit`.
func (s argoSource) buildKustomization() []*document.Node {
	options := s.Get("kustomize")
	s.checkFields(options, "apiVersions commonAnnotations commonAnnotationsEnvsubst commonLabels components forceCommonAnnotations forceCommonLabels "+
		"ignoreMissingComponents images kubeVersion labelIncludeTemplates labelWithoutSelector namePrefix nameSuffix namespace patches replicas version")
	patches := s.patches(options)
	var replicas []struct {
		Name  string
		Count intstr.IntOrString
	}
	for _, replica := range options.Get("replicas").Each() {
		s.checkFields(replica, "count name")
		if count := s.need(replica, "count"); count != nil && strings.Trim(count.Text, "0123456789") != "" {
			s.errorf(count.Pos(), "count takes a whole number, not %s", count.Describe())
		}
	}
	s.decode(options.Get("replicas"), &replicas)
	if kustomize.FileIn(s.folder.Path) == "" {
		s.errorf(s.folder.Pos, "%s is not a folder with a kustomization.yaml", s.folder.Path)
	}
	if len(s.Errs) > 0 {
		return nil
	}
	edit := func(k *types.Kustomization) {
		k.Namespace = cmp.Or(options.Get("namespace").Str(), k.Namespace)
		k.NamePrefix, k.NameSuffix = cmp.Or(options.Get("namePrefix").Str(), k.NamePrefix), cmp.Or(options.Get("nameSuffix").Str(), k.NameSuffix)
		k.Patches = append(k.Patches, patches...)
		for _, image := range options.Get("images").Texts() {
			kustomize.SetImage(k, parseImage(s.expand(image)))
		}
		for _, replica := range replicas {
			k.Replicas = slices.DeleteFunc(k.Replicas, func(other types.Replica) bool { return other.Name == replica.Name })
			k.Replicas = append(k.Replicas, types.Replica{Name: replica.Name, Count: int64(replica.Count.IntValue())})
		}
		for _, component := range options.Get("components").Texts() {
			missing := options.Get("ignoreMissingComponents").IsTrue() && !disk.Exists(filepath.Join(s.folder.Path, component))
			if !missing && !slices.Contains(k.Components, component) {
				k.Components = append(k.Components, component)
			}
		}
		s.addMetadata(k, options)
	}
	return s.build(kustomize.Target{Folder: s.folder, ID: fmt.Sprint(s.owner(), s.index), Root: s.root, Edit: edit, Edits: options})
}

func (s argoSource) addMetadata(k *types.Kustomization, options *document.Node) {
	labels := types.Label{Pairs: map[string]string{}, IncludeSelectors: !options.Get("labelWithoutSelector").IsTrue(), IncludeTemplates: options.Get("labelIncludeTemplates").IsTrue()}
	for _, label := range options.Get("commonLabels").Fields() {
		labels.Pairs[label.Key] = s.expand(label.Text)
		delete(k.CommonLabels, label.Key) //nolint:staticcheck // still in use
	}
	if len(labels.Pairs) > 0 {
		k.Labels = append(k.Labels, labels)
	}
	for _, annotation := range options.Get("commonAnnotations").Fields() {
		if k.CommonAnnotations == nil {
			k.CommonAnnotations = map[string]string{}
		}
		if k.CommonAnnotations[annotation.Key] = annotation.Text; options.Get("commonAnnotationsEnvsubst").IsTrue() {
			k.CommonAnnotations[annotation.Key] = s.expand(annotation.Text)
		}
	}
}

// parseImage reads [OLD=]NAME[:TAG][@DIGEST], as `kustomize edit set image` does.
func parseImage(text string) (image types.Image) {
	old, name, renames := strings.Cut(text, "=")
	if !renames {
		name = old
	}
	name, image.Digest, _ = strings.Cut(name, "@")
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		name, image.NewTag = name[:colon], name[colon+1:]
	}
	if image.Name = name; renames {
		image.Name, image.NewName = old, strings.TrimPrefix(name, "*")
	}
	return image
}
