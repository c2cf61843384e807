package policy

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/schedtest/sched-test/engine/internal/policy/input"
)

// readTree holds the paths of the input that a package names, each as far as its keys are constant.
type readTree struct {
	path input.Path
	// whole means that the package uses the value at this path, and not only keys of it.
	whole bool
	below map[string]*readTree
}

func (t *readTree) add(ref ast.Ref) {
	for _, part := range ref[1:] {
		key, constant := part.Value.(ast.String)
		if !constant {
			break
		}
		if t.below == nil {
			t.below = map[string]*readTree{}
		}
		if t.below[string(key)] == nil {
			t.below[string(key)] = &readTree{path: input.NewPath(append(slices.Clip(t.path.Keys), string(key)))}
		}
		t = t.below[string(key)]
	}
	t.whole = true
}

// has reports whether the package can read anything at that path.
func (t *readTree) has(path ...string) bool {
	for _, key := range path {
		if t.whole {
			return true
		}
		if t = t.below[key]; t == nil {
			return false
		}
	}
	return true
}

// read is a value of the input that an evaluation used.
type read struct {
	at    *readTree
	value input.Value
	term  *ast.Term
}

// lazyInput builds the input as OPA asks for it, and lists what it asked for.
type lazyInput struct {
	root  input.Value
	reads []read
}

func (in *lazyInput) at(t *readTree) *ast.Term {
	if !t.whole {
		return ast.NewTerm(&lazyObject{ast.InternedEmptyObject.Value.(ast.Object), in, t})
	}
	if i := slices.IndexFunc(in.reads, func(r read) bool { return r.at == t }); i >= 0 {
		return in.reads[i].term
	}
	value := in.root.At(t.path)
	in.reads = append(in.reads, read{t, value, value.Term()})
	return in.reads[len(in.reads)-1].term
}

// lazyObject stands only where the readTree shows that the package does nothing but look up keys.
// With its rule index off, OPA then calls no method but Get and IsGround.
type lazyObject struct {
	ast.Object
	in   *lazyInput
	tree *readTree
}

func (o *lazyObject) Get(key *ast.Term) *ast.Term {
	name, _ := key.Value.(ast.String)
	if below := o.tree.below[string(name)]; below != nil {
		return o.in.at(below)
	}
	return nil
}
