package gitops

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"path/filepath"
	"slices"
	"strings"

	gitignore "github.com/monochromegane/go-gitignore"

	"github.com/schedtest/sched-test/engine/internal/api"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/manifest"
)

const (
	fluxSourceGroup    = "source.toolkit.fluxcd.io"
	fluxKustomizeGroup = "kustomize.toolkit.fluxcd.io"
	// bootstrapSource is what `flux bootstrap` and the Flux Operator call the repository that they sync.
	bootstrapSource = "flux-system"
)

// artifact is the content of a source of Flux.
type artifact struct {
	root string
	// files, if set, maps the paths under a root of / to files on disk.
	files map[string]string
	// ignore has patterns as in .sourceignore.
	ignore string
}

// fluxKey reads a reference of Flux, by default to the namespace of what holds it.
func fluxKey(group string, ref *document.Node, namespace string) api.Key {
	return api.Key{Group: group, Kind: ref.Get("kind").Str(), Namespace: cmp.Or(ref.Get("namespace").Str(), namespace), Name: ref.Get("name").Str()}
}

// dataReferences lists the ConfigMaps and Secrets of valuesFrom or substituteFrom.
func (d *deployer) dataReferences(refs *document.Node) (keys []api.Key) {
	for _, ref := range refs.Each() {
		keys = append(keys, fluxKey("", ref, d.object.Namespace))
	}
	return keys
}

// dataKey reads one of those, which has some fields. With a wrong kind, an optional one would go unnoticed.
func (d *deployer) dataKey(ref *document.Node, fields string) api.Key {
	d.checkFields(ref, fields)
	key := fluxKey("", ref, d.object.Namespace)
	if key.Kind != "ConfigMap" && key.Kind != "Secret" || key.Name == "" {
		d.errorf(ref.Pos(), "this reference needs a name, and the kind ConfigMap or Secret")
	}
	return key
}

// sourceReference is empty for a source that needs no object of its own.
func (d *deployer) sourceReference(ref *document.Node) []api.Key {
	key := fluxKey(fluxSourceGroup, ref, d.object.Namespace)
	if key.Kind == "GitRepository" && key.Name == bootstrapSource {
		return nil
	}
	if _, written := d.x.artifactGenerator(key); written != nil {
		return nil
	}
	return []api.Key{key}
}

// sourceSpec gives the spec of a source, or lists it as not checked and gives nil.
func (d *deployer) sourceSpec(ref *document.Node, key api.Key) *document.Node {
	if key.Kind == "" || key.Name == "" {
		d.errorf(ref.KeyPos(), "%s needs a kind and a name", ref.Key)
		return nil
	}
	spec := d.lookUp(key).Get("spec")
	if spec == nil {
		d.skip(ref.KeyPos(), "its source, "+describe(key)+", is not among the manifests", "name the folder that the cluster syncs, or add the file that defines that source")
	}
	return spec
}

// artifactOf resolves a reference to a source of files. It reports whether that could be done.
func (d *deployer) artifactOf(ref *document.Node, namespace string) (a artifact, found bool) {
	key := fluxKey(fluxSourceGroup, ref, namespace)
	if generator, written := d.x.artifactGenerator(key); written != nil {
		return d.generateArtifact(generator, written)
	}
	if key.Kind == "GitRepository" && key.Name == bootstrapSource && d.x.known[key] == nil {
		a.root, found = d.workTree(ref.Pos())
		return a, found
	}
	spec := d.sourceSpec(ref, key)
	switch {
	case spec == nil && key.Kind == "GitRepository":
		a.root, found = d.unknownSource()
	case spec == nil:
	case spec.Get("url").Str() == "":
		d.skip(ref.KeyPos(), "its source is a "+document.Shorten(key.Kind)+", whose content only the cluster has", "add a copy of that content to the manifests")
	case len(spec.Get("include").Each()) > 0:
		d.skip(spec.Get("include").KeyPos(), "its source includes other repositories", "add what they deploy to the manifests")
	default:
		name, branch := spec.Get("ref", "name").Str(), spec.Get("ref", "branch").Str()
		if strings.HasPrefix(name, "refs/heads/") {
			name, branch = "", strings.TrimPrefix(name, "refs/heads/")
		}
		pin := cmp.Or(spec.Get("ref", "commit").Str(), spec.Get("ref", "digest").Str(), name, spec.Get("ref", "semver").Str(), spec.Get("ref", "tag").Str())
		a.ignore = spec.Get("ignore").Str()
		a.root, found = d.checkout(spec.Get("url"), cmp.Or(pin, branch), pin != "")
	}
	return a, found
}

// defaultIgnore has the YAML files among the defaults of Flux's package sourceignore.
const defaultIgnore = ".git/\n.github/\n.circleci/\n.travis.yml\n.gitlab-ci.yml\nappveyor.yml\n.drone.yml\ncloudbuild.yaml\n" +
	"codeship-services.yml\ncodeship-steps.yml\n.goreleaser.yml\n.sops.yaml\n.flux.yaml\n"

// ignored tells the paths under a folder that source-controller leaves out of the artifact.
func (d *deployer) ignored(a artifact, folder string) func(path string, isFolder bool) bool {
	matchers := []gitignore.IgnoreMatcher{gitignore.NewGitIgnoreFromReader(a.root, strings.NewReader(defaultIgnore))}
	read := map[string]bool{}
	add := func(folder string) {
		file := filepath.Join(folder, ".sourceignore")
		text, err := disk.ReadText(file)
		if read[folder] = true; err == nil {
			d.Inputs = append(d.Inputs, file)
		}
		if folder == a.root {
			text = append(text, "\n"+a.ignore...)
		}
		matchers = append(matchers, gitignore.NewGitIgnoreFromReader(folder, bytes.NewReader(bytes.ReplaceAll(text, []byte("\r"), nil))))
	}
	return func(path string, isFolder bool) bool {
		for outer := filepath.Dir(path); !read[outer] && disk.Within(a.root, outer); outer = filepath.Dir(outer) {
			add(outer)
		}
		return path != folder && slices.ContainsFunc(matchers, func(m gitignore.IgnoreMatcher) bool { return m.Match(path, isFolder) })
	}
}

// dataOf gives the entries of a ConfigMap or a Secret as text, and whether it is known. An entry in
// the cluster's file stands in for one that is encrypted.
func (d *deployer) dataOf(key api.Key) (entries []*document.Node, found bool) {
	doc := d.lookUp(key)
	entries = decodeData(doc)
	var standIns []*document.Node
	if standIn := d.x.standIns[key]; standIn != nil {
		standIns = decodeData(manifest.Tree(standIn))
	}
	for i, entry := range entries {
		if !strings.Contains(entry.Text, "ENC[AES256_GCM,") && !d.x.unknowns.isWhole(entry.Text) {
			continue
		}
		if j := slices.IndexFunc(standIns, func(standIn *document.Node) bool { return standIn.Key == entry.Key && standIn.Text != entry.Text }); j >= 0 {
			entries[i] = standIns[j]
		} else if !showsKeys(entry) {
			entry.Text = d.x.unknowns.placeholder("the encrypted value " + document.Shorten(entry.Key) + " of " + describe(key))
		}
	}
	return entries, doc != nil
}

// showsKeys reports a YAML file whose values SOPS encrypted one by one. It puts any other file under the key data.
func showsKeys(entry *document.Node) bool {
	docs, _ := document.ParseEmbedded(entry)
	return len(docs) > 0 && docs[0].Get("sops") != nil && (len(docs[0].Items) > 2 || docs[0].Get("data") == nil)
}

// decodeData gives copies of the entries. What is not base64 has been encrypted, and stays as it is.
func decodeData(doc *document.Node) (entries []*document.Node) {
	for _, section := range []string{"data", "stringData"} {
		for _, entry := range doc.Get(section).Fields() {
			entry = entry.Clone()
			if decoded, err := base64.StdEncoding.DecodeString(entry.Text); err == nil && section == "data" && doc.Get("kind").Str() == "Secret" {
				entry.Text = string(decoded)
			}
			entries = append(entries, entry)
		}
	}
	return entries
}
