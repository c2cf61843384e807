package gitops

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/provenance"
)

const applicationSetFields = "applyNestedSelectors generators goTemplate goTemplateOptions ignoreApplicationDifferences preservedFields strategy syncPolicy template templatePatch"

// parameters are what a generator gives for one Application. They nest for Go templates, and else
// are text under dotted keys.
type parameters = map[string]any

// applicationSet follows applicationset/controllers/template in Argo CD.
type applicationSet struct {
	*deployer
	goTemplate bool
	funcs      template.FuncMap
	// written has the elements and files that parameters come from.
	written provenance.Index
	// unmatched is set once the paths of a git generator have matched nothing.
	unmatched bool
}

// unsupportedError is about what only the cluster or a server can tell.
type unsupportedError struct{ reason string }

func (e unsupportedError) Error() string { return e.reason }

// errReported ends a generator whose trouble has been listed already.
var errReported = errors.New("reported")

func followApplicationSet(d *deployer) {
	if d.need(d.spec, "template") == nil || d.need(d.spec, "generators") == nil {
		return
	}
	// The templates may still be running after an error, so they get a copy.
	guarded := *d
	if err := limits.Guard(func() { newApplicationSet(&guarded).generateAll() }); err != nil {
		d.errorf(d.object.Pos, "rendering its templates %v", err)
		return
	}
	*d = guarded
}

// newApplicationSet has the functions of applicationset/utils/utils.go, less those that draw on chance or the clock.
func newApplicationSet(d *deployer) *applicationSet {
	s := &applicationSet{deployer: d, goTemplate: d.spec.Get("goTemplate").IsTrue(), funcs: sprig.HermeticTxtFuncMap()}
	maps.Copy(s.funcs, template.FuncMap{
		"normalize": normalizeName,
		"toYaml": func(value any) (string, error) {
			text, err := yaml.Marshal(value)
			return strings.TrimSuffix(string(text), "\n"), err
		},
		"fromYaml":      fromYAML[map[string]any],
		"fromYamlArray": fromYAML[[]any],
	})
	return s
}

func fromYAML[T any](text string) (T, error) {
	var value T
	err := yaml.Unmarshal([]byte(text), &value)
	return value, err
}

var notInName = regexp.MustCompile(`[^-a-z0-9.]`)

// normalizeName follows SanitizeName in the same file.
func normalizeName(text string) string {
	name := notInName.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(name[:min(len(name), 253)], "-.")
}

func (s *applicationSet) generateAll() {
	for _, generator := range s.spec.Get("generators").Each() {
		err := s.generateApplications(generator)
		if unsupported, is := errors.AsType[unsupportedError](err); is {
			s.skip(generator.Pos(), unsupported.reason, "add the Applications to the manifests, as `argocd appset generate` prints them")
		} else if err != nil && !errors.Is(err, errReported) {
			s.errorf(generator.Pos(), "%s", diag.OneLine(err))
		}
	}
}

func (s *applicationSet) generateApplications(generator *document.Node) error {
	s.unmatched = false
	sets, err := s.generate(generator, 0)
	if err != nil {
		return err
	}
	if len(sets) == 0 && s.unmatched {
		s.skip(generator.Pos(), "the paths of its git generator match nothing, so it makes no Application", "write them from the root of the repository")
	}
	written := s.spec.Get("template")
	for _, field := range generator.Fields() {
		written = document.Merge(written, withoutEmpty(field.Get("template")))
	}
	for _, set := range sets {
		application, err := s.application(written, set)
		if err != nil {
			return err
		}
		s.add([]*document.Node{application}, s.object.Namespace)
	}
	return nil
}

// withoutEmpty drops what a generator's template spells out only because its schema demands it.
func withoutEmpty(n *document.Node) *document.Node {
	if n == nil || n.Kind != document.Map {
		return n
	}
	kept := n.New(n.Key, document.Map, "")
	for _, field := range n.Items {
		if field = withoutEmpty(field); field.Str() != "" || len(field.Items) > 0 {
			kept.Items = append(kept.Items, field)
		}
	}
	return kept
}

func (s *applicationSet) application(written *document.Node, set parameters) (*document.Node, error) {
	application, err := s.renderTree(written, set)
	if err != nil {
		return nil, err
	}
	if patch := s.spec.Get("templatePatch"); patch.Str() != "" {
		if patch, err = s.renderTree(patch, set); err != nil {
			return nil, err
		}
		docs, errs := document.ParseRendered([]byte(patch.Text), patch.Pos())
		s.Errs = append(s.Errs, errs...)
		for _, doc := range docs {
			doc.MoveTo(patch.Pos())
			application = document.Merge(application, doc)
		}
	}
	text := func(value string, keys ...string) *document.Node {
		return written.New("", document.String, value).Under(keys...)
	}
	for _, fixed := range []*document.Node{text(argoGroup+"/v1alpha1", "apiVersion"), text("Application", "kind"), text(s.object.Namespace, "metadata", "namespace")} {
		application = document.Merge(application, fixed)
	}
	return application.As(""), nil
}

// renderTree renders each key and text of a copy of a tree.
func (s *applicationSet) renderTree(written *document.Node, set parameters) (*document.Node, error) {
	n := written.As(written.Key)
	var keyErr, textErr error
	n.Key, keyErr = s.renderText(written.Key, set)
	n.Text, textErr = s.renderText(written.Text, set)
	if err := cmp.Or(keyErr, textErr); err != nil {
		return nil, err
	}
	if n.Text != written.Text && n.Text != "" {
		s.written.PlaceByText(n)
	}
	n.Items = nil
	for _, item := range written.Items {
		rendered, err := s.renderTree(item, set)
		if err != nil {
			return nil, err
		}
		n.Items = append(n.Items, rendered)
	}
	return n, nil
}

var (
	simpleTag       = regexp.MustCompile(`\{\{.*?\}\}`)
	unknownFunction = regexp.MustCompile(`function "(slugify|now|date\w*|html\w*|rand\w+|uuidv4)" not defined`)
)

// renderText follows Replace in utils.go.
func (s *applicationSet) renderText(text string, set parameters) (string, error) {
	switch {
	case !strings.Contains(text, "{{"):
		return text, nil
	case !s.goTemplate:
		return simpleTag.ReplaceAllStringFunc(text, func(tag string) string {
			if value, known := set[strings.TrimSpace(tag[2:len(tag)-2])].(string); known {
				return value
			}
			return tag
		}), nil
	}
	parsed := template.New("template").Funcs(s.funcs)
	for _, option := range s.spec.Get("goTemplateOptions").Texts() {
		if !slices.Contains([]string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"}, option) {
			return "", fmt.Errorf("%q is not one of the goTemplateOptions", document.Shorten(option))
		}
		parsed.Option(option)
	}
	if _, err := parsed.Parse(text); err != nil {
		if m := unknownFunction.FindStringSubmatch(err.Error()); m != nil {
			return "", unsupportedError{"its template calls " + m[1] + ", which is not simulated"}
		}
		return "", err
	}
	var out strings.Builder
	err := parsed.Execute(&out, set)
	return out.String(), err
}
