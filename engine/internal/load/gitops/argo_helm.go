package gitops

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/chartstore"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/helm"
)

// renderChart follows helmTemplate in Argo CD's repository.go.
func (s argoSource) renderChart(remote bool) []*document.Node {
	options := s.Get("helm")
	s.checkFields(options, "apiVersions fileParameters ignoreMissingValueFiles kubeVersion namespace parameters passCredentials releaseName "+
		"skipCrds skipSchemaValidation skipTests valueFiles values valuesObject version")
	release := helm.Release{
		Chart: s.folder, Name: cmp.Or(options.Get("releaseName").Str(), s.object.Name),
		Namespace: cmp.Or(options.Get("namespace").Str(), s.spec.Get("destination", "namespace").Str()), Owner: fmt.Sprint(s.owner(), s.index),
		KubeVersion: options.Get("kubeVersion").Str(), APIVersions: options.Get("apiVersions").Texts(),
		OnlyIfChanged: true, Template: true, AssumeAPI: true, SkipSchema: options.Get("skipSchemaValidation").IsTrue(),
	}
	if remote {
		release.Chart.Pos = s.Pos()
		s.useRemoteChart(&release, s.chartRef())
	}
	skipCount := len(s.unchecked)
	var layers []valuesLayer
	for _, file := range options.Get("valueFiles").Each() {
		layers = append(layers, s.valueFiles(file, remote)...)
	}
	layers = slices.Concat(layers, s.inlineValues(options), s.parameters(options, remote))
	if len(s.unchecked) > skipCount || len(s.Errs) > 0 {
		if !remote {
			s.consultFolder()
		}
		return nil
	}
	result := s.renderWithUnknowns(release, layers)
	s.skipMissing(release, result)
	return result.Docs
}

// chartRef takes a URL with no scheme for an OCI registry, as Argo CD does.
func (s argoSource) chartRef() chartstore.Ref {
	repository, name := s.Get("repoURL").Text, s.Get("chart").Str()
	if name == "" {
		repository, name = path.Split(strings.TrimRight(repository, "/"))
	} else if !strings.Contains(repository, "://") {
		repository = "oci://" + repository
	}
	return chartstore.NewRef(repository, name, s.Get("targetRevision").Str())
}

// locate finds a file that the options name: in another source for $REF/…, from the repository's root
// for /…, and else beside the chart. It gives "" for a file that is not checked.
func (s argoSource) locate(written *document.Node) string {
	first, rest, _ := strings.Cut(written.Text, "/")
	if i := slices.IndexFunc(s.all, func(source *document.Node) bool {
		return source.Get("ref") != nil && "$"+source.Get("ref").Text == first
	}); i >= 0 {
		if url := s.need(s.all[i], "repoURL"); url != nil {
			if root, found := s.argoCheckout(url, s.all[i].Get("targetRevision").Str()); found {
				return inside(root, s.expand(rest))
			}
		}
		return ""
	}
	switch file := s.expand(written.Text); {
	case strings.Contains(file, "://"):
		s.skip(written.Pos(), "its values come from "+document.Shorten(withoutPassword(file))+", and nothing is fetched", "keep those values in the repository")
	case strings.HasPrefix(first, "$") && !strings.Contains(first, "ARGOCD_"):
		s.errorf(written.Pos(), "no source has the ref %q", document.Shorten(first[1:]))
	case strings.HasPrefix(file, "/"):
		return inside(s.root, file)
	case !disk.Within(s.root, filepath.Join(s.folder.Path, file)):
		s.errorf(written.Pos(), "%s is outside the repository", written.Describe())
	default:
		return filepath.Join(s.folder.Path, file)
	}
	return ""
}

func comesWithChart(written *document.Node) bool {
	return !strings.HasPrefix(written.Text, "$") && !strings.Contains(written.Text, "://")
}

func (s argoSource) valueFiles(written *document.Node, remote bool) (layers []valuesLayer) {
	optional := s.Get("helm", "ignoreMissingValueFiles").IsTrue()
	if remote && comesWithChart(written) {
		return []valuesLayer{plainLayer(helm.FileOfChart(written.New("", document.String, strings.TrimPrefix(s.expand(written.Text), "/")), optional))}
	}
	file := s.locate(written)
	files := []string{file}
	if folder, pattern := doublestar.SplitPattern(filepath.ToSlash(file)); strings.ContainsAny(written.Text, "*?[") {
		if matches, _ := doublestar.Glob(disk.FS(folder), pattern, doublestar.WithFilesOnly()); len(matches) > 0 {
			files = nil
			for _, match := range matches {
				files = append(files, filepath.Join(folder, match))
			}
		}
	}
	for _, file := range files {
		if file != "" && (!optional || disk.Exists(file)) {
			layers = append(layers, s.valuesFile(disk.Path{Pos: written.Pos(), Path: file})...)
		}
	}
	return layers
}

// valuesFile hides what SOPS has encrypted, which a wrapper such as helm-secrets would decrypt.
func (s argoSource) valuesFile(file disk.Path) (layers []valuesLayer) {
	if text, _ := disk.ReadText(file.Path); !bytes.Contains(text, []byte("ENC[")) {
		return []valuesLayer{plainLayer(helm.File(file))}
	}
	for _, doc := range s.parseFile(file) {
		s.x.unknowns.hideEncrypted(doc)
		layers = append(layers, treeLayer(doc))
	}
	return layers
}

// inlineValues takes valuesObject in place of values, where there are both.
func (s argoSource) inlineValues(options *document.Node) (layers []valuesLayer) {
	trees := options.Get("valuesObject").Each()
	if text := options.Get("values"); trees == nil && text != nil {
		if text.Kind == document.Map || text.Kind == document.List {
			s.errorf(text.KeyPos(), "values takes text; write values: |, or valuesObject")
		}
		var errs diag.List
		trees, errs = document.ParseEmbedded(text)
		s.Errs = append(s.Errs, errs...)
	}
	for _, tree := range trees {
		layers = append(layers, treeLayer(tree))
	}
	return layers
}

// parameters are in Helm's order: --set, --set-string, --set-file.
func (s argoSource) parameters(options *document.Node, remote bool) []valuesLayer {
	var typed, texts []valuesLayer
	for _, parameter := range options.Get("parameters").Each() {
		s.checkFields(parameter, "forceString name value")
		name, set, layers := parameter.Get("name").Str(), helm.Set, &typed
		if parameter.Get("forceString").IsTrue() {
			set, layers = helm.SetString, &texts
		}
		*layers = append(*layers, valuesLayer{parameter.Get("value"), func(value *document.Node) helm.Values {
			return set(name, escapeCommas(s.expand(value.Str())), cmp.Or(value, parameter))
		}})
	}
	for _, parameter := range options.Get("fileParameters").Each() {
		switch written := s.need(parameter, "path"); {
		case written == nil:
		case remote && comesWithChart(written):
			s.skip(written.Pos(), "a file parameter comes from inside a remote chart", prerenderRemedy)
		default:
			if file := s.locate(written); file != "" {
				texts = append(texts, plainLayer(helm.SetFile(parameter.Get("name").Str(), disk.Path{Pos: written.Pos(), Path: file})))
			}
		}
	}
	return append(typed, texts...)
}

// escapeCommas follows cleanSetParameters in Argo CD's util/helm/cmd.go.
func escapeCommas(text string) string {
	if strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") {
		return text
	}
	return strings.NewReplacer(`\,`, `\,`, ",", `\,`).Replace(text)
}
