package gitops

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
	"github.com/schedtest/sched-test/engine/internal/load/disk"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// generate follows Transform in Argo CD's applicationset/generators, and the generators beside it.
func (s *applicationSet) generate(generator *document.Node, depth int) (sets []parameters, err error) {
	if depth > limits.SourceDepth {
		return nil, fmt.Errorf("generators are nested deeper than the limit of %d levels", limits.SourceDepth)
	}
	selector := generator.Get("selector")
	s.checkSelector(selector)
	s.checkFields(generator, "clusters git list matrix merge selector")
	kinds := slices.DeleteFunc(slices.Clone(generator.Fields()), func(field *document.Node) bool { return field == selector })
	switch {
	case len(s.Errs) > 0:
		return nil, errReported
	case len(kinds) == 0:
		return nil, errors.New("this generator is empty")
	case len(kinds) > 1:
		return nil, fmt.Errorf("a generator is of one kind, and this has both %s and %s; is a - missing, or a line not indented?", document.Shorten(kinds[0].Key), document.Shorten(kinds[1].Key))
	}
	switch written := kinds[0]; written.Key {
	case "list":
		sets, err = s.generateList(written)
	case "git":
		sets, err = s.generateFromGit(written)
	case "matrix":
		sets, err = s.generateMatrix(written.Get("generators").Each(), depth)
	case "merge":
		sets, err = s.generateMerge(written, depth)
	default:
		return nil, unsupportedError{"its " + document.Shorten(written.Key) + " generator asks the cluster or a server"}
	}
	return slices.DeleteFunc(sets, func(set parameters) bool { return !selects(selector, flatten(set)) }), err
}

func (s *applicationSet) checkSelector(selector *document.Node) {
	s.checkFields(selector, "matchExpressions matchLabels")
	operators := []string{"In", "NotIn", "Exists", "DoesNotExist"}
	for _, expression := range selector.Get("matchExpressions").Each() {
		s.checkFields(expression, "key operator values")
		if operator := s.need(expression, "operator"); operator != nil && !slices.Contains(operators, operator.Text) {
			s.errorf(operator.Pos(), "the operator must be %s, not %s", diag.Either(operators), operator.Describe())
		}
	}
}

// selects is a label selector that takes any text, as the one in applicationset/utils does.
func selects(selector *document.Node, flat parameters) bool {
	for _, label := range selector.Get("matchLabels").Fields() {
		if flat[label.Key] != label.Text {
			return false
		}
	}
	for _, expression := range selector.Get("matchExpressions").Each() {
		value, has := flat[expression.Get("key").Str()].(string)
		in := has && slices.Contains(expression.Get("values").Texts(), value)
		if !map[string]bool{"In": in, "NotIn": !in, "Exists": has, "DoesNotExist": !has}[expression.Get("operator").Str()] {
			return false
		}
	}
	return true
}

// flatten gives the text of each scalar under its dotted key.
func flatten(set parameters) parameters {
	flat := parameters{}
	var add func(key string, value any)
	add = func(key string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for inner, item := range value {
				add(key+"."+inner, item)
			}
		case []any:
			for i, item := range value {
				add(key+"."+strconv.Itoa(i), item)
			}
		default:
			flat[key] = fmt.Sprint(value)
		}
	}
	for key, value := range set {
		add(key, value)
	}
	return flat
}

// read turns written maps into parameters.
func (s *applicationSet) read(elements []*document.Node) (sets []parameters, err error) {
	for _, element := range elements {
		set := parameters{}
		if element.Kind != document.Map || json.Unmarshal(element.JSON(), &set) != nil {
			return nil, fmt.Errorf("expected a map of parameters at %s, found %s", element.Pos(), element.Describe())
		}
		if s.written.Add(element); !s.goTemplate {
			set = flatten(set)
		}
		sets = append(sets, set)
	}
	return sets, nil
}

func (s *applicationSet) generateList(list *document.Node) ([]parameters, error) {
	s.checkFields(list, "elements elementsYaml template")
	elements := list.Get("elements").Each()
	if text := list.Get("elementsYaml"); text != nil {
		docs, errs := document.ParseEmbedded(text)
		if len(errs) > 0 {
			return nil, errs[0]
		}
		for _, doc := range docs {
			elements = slices.Concat(elements, doc.Each())
		}
	}
	return s.read(elements)
}

func (s *applicationSet) generateFromGit(git *document.Node) (sets []parameters, err error) {
	s.checkFields(git, "directories files pathParamPrefix repoURL requeueAfterSeconds revision template values")
	url := s.need(git, "repoURL")
	if url == nil {
		return nil, errReported
	}
	root, found := s.argoCheckout(url, git.Get("revision").Str())
	if !found {
		return nil, errReported
	}
	ofFolders := len(git.Get("directories").Each()) > 0
	if !ofFolders && len(git.Get("files").Each()) == 0 {
		return nil, errors.New("a git generator needs directories or files")
	}
	for _, pattern := range slices.Concat(git.Get("directories").Each(), git.Get("files").Each()) {
		s.checkFields(pattern, "exclude path")
		s.need(pattern, "path")
	}
	if len(s.Errs) > 0 {
		return nil, errReported
	}
	paths, err := s.matchingPaths(root, git, ofFolders)
	s.unmatched = s.unmatched || len(paths) == 0
	for _, relative := range paths {
		read := []parameters{{}}
		if !ofFolders {
			if read, err = s.readFile(disk.Path{Pos: git.Pos(), Path: inside(root, relative)}); err != nil {
				return nil, err
			}
		}
		for _, set := range read {
			s.addPath(set, git.Get("pathParamPrefix").Str(), relative, ofFolders)
			if err := s.addValues(set, git.Get("values")); err != nil {
				return nil, err
			}
		}
		sets = append(sets, read...)
	}
	return sets, err
}

func (s *applicationSet) readFile(file disk.Path) ([]parameters, error) {
	docs := s.parseFile(file)
	if len(docs) == 0 {
		return []parameters{{}}, nil
	}
	return s.read(docs[0].Each())
}

// matchingPaths lists folders by path.Match. It lists files as `git ls-files` does, where * matches a slash too.
func (s *applicationSet) matchingPaths(root string, git *document.Node, ofFolders bool) (paths []string, err error) {
	patterns, matches := git.Get("directories").Each(), func(pattern, name string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	}
	if !ofFolders {
		patterns, matches = git.Get("files").Each(), func(pattern, name string) bool {
			matched, _ := path.Match(strings.ReplaceAll(path.Clean(pattern), "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
			return matched || doublestar.MatchUnvalidated(pattern, name)
		}
	}
	err = disk.Walk(root, func(file string, isFolder bool) bool {
		relative, _ := filepath.Rel(root, file)
		relative = filepath.ToSlash(relative)
		if file != root && isFolder && (filepath.Base(file) == ".git" || ofFolders && disk.IsHidden(file)) {
			return false
		}
		matchedBy := func(excludes bool) bool {
			return slices.ContainsFunc(patterns, func(p *document.Node) bool {
				return p.Get("exclude").IsTrue() == excludes && matches(p.Get("path").Str(), relative)
			})
		}
		if file != root && isFolder == ofFolders && matchedBy(false) && !matchedBy(true) {
			paths = append(paths, relative)
		}
		return true
	})
	slices.Sort(paths)
	return paths, err
}

func (s *applicationSet) addPath(set parameters, prefix, relative string, isFolder bool) {
	folder, fields := relative, map[string]any{}
	if !isFolder {
		folder = path.Dir(relative)
		fields["filename"], fields["filenameNormalized"] = path.Base(relative), normalizeName(path.Base(relative))
	}
	fields["basename"], fields["basenameNormalized"] = path.Base(folder), normalizeName(path.Base(folder))
	if s.goTemplate {
		fields["path"], fields["segments"] = folder, strings.Split(folder, "/")
		if prefix == "" {
			set["path"] = fields
		} else {
			set[prefix] = map[string]any{"path": fields}
		}
		return
	}
	key := strings.TrimPrefix(prefix+".path", ".")
	set[key] = folder
	for name, value := range fields {
		set[key+"."+name] = value
	}
	for i, segment := range strings.Split(folder, "/") {
		set[fmt.Sprintf("%s[%d]", key, i)] = segment
	}
}

func (s *applicationSet) addValues(set parameters, written *document.Node) error {
	values := map[string]any{}
	for _, field := range written.Fields() {
		text, err := s.renderText(field.Text, set)
		if err != nil {
			return err
		}
		values[field.Key] = text
	}
	if !s.goTemplate {
		maps.Copy(set, flatten(parameters{"values": values}))
	} else if len(values) > 0 {
		set["values"] = values
	}
	return nil
}

// generateMatrix lets the second generator use the parameters of the first.
func (s *applicationSet) generateMatrix(generators []*document.Node, depth int) (sets []parameters, err error) {
	if len(generators) != 2 {
		return nil, fmt.Errorf("a matrix takes two generators, not %d", len(generators))
	}
	rows, err := s.generate(generators[0], depth+1)
	for _, row := range rows {
		second, err := s.renderGenerator(generators[1], row)
		if err != nil {
			return nil, err
		}
		columns, err := s.generate(second, depth+1)
		if err != nil {
			return nil, err
		}
		for _, column := range columns {
			for _, key := range slices.Sorted(maps.Keys(column)) {
				if value, has := row[key]; has && !s.goTemplate && value != column[key] {
					return nil, fmt.Errorf("both generators of the matrix set %q, to different values", document.Shorten(key))
				}
			}
			sets = append(sets, loader.MergeMaps(column, row))
		}
		if len(sets) > limits.Deployers {
			return nil, fmt.Errorf("the matrix makes more than the limit of %d Applications", limits.Deployers)
		}
	}
	return sets, err
}

// renderGenerator leaves a git generator's values for later, since they may use its own parameters.
func (s *applicationSet) renderGenerator(generator *document.Node, set parameters) (*document.Node, error) {
	values := generator.Get("git", "values")
	if values == nil || !s.goTemplate {
		return s.renderTree(generator, set)
	}
	rendered, err := s.renderTree(document.Merge(generator, values.New("", document.Null, "").Under("git", "values")), set)
	if err != nil {
		return nil, err
	}
	return document.Merge(rendered, values.Under("git", "values")), nil
}

// generateMerge overrides the first generator's parameters with those that have the same mergeKeys.
func (s *applicationSet) generateMerge(merge *document.Node, depth int) (sets []parameters, err error) {
	generators, keys := merge.Get("generators").Each(), merge.Get("mergeKeys").Texts()
	if len(generators) < 2 || len(keys) == 0 {
		return nil, errors.New("a merge takes mergeKeys, and two generators or more")
	}
	position := map[string]int{}
	for i, generator := range generators {
		generated, err := s.generate(generator, depth+1)
		if err != nil {
			return nil, err
		}
		seen := map[string]bool{}
		for _, set := range generated {
			var id string
			for _, key := range keys {
				id += fmt.Sprintf("%s=%v ", key, set[key])
			}
			if seen[id] {
				return nil, fmt.Errorf("two sets of parameters have the same mergeKeys: %s", document.Shorten(strings.TrimSpace(id)))
			}
			seen[id] = true
			if at, has := position[id]; has {
				sets[at] = loader.MergeMaps(sets[at], set)
			} else if i == 0 {
				position[id], sets = len(sets), append(sets, set)
			}
		}
	}
	return sets, nil
}
