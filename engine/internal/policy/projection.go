package policy

import "github.com/open-policy-agent/opa/v1/ast"

// projection is the part of a value that some Rego can read. Nil is none of it, not even that it exists.
type projection struct {
	whole bool
	byKey map[string]*projection
	// each is what it reads under every key or index.
	each *projection
}

// step adds one part of a reference, and gives what is read there.
func (p *projection) step(part *ast.Term) *projection {
	key, constant := part.Value.(ast.String)
	if !constant {
		return p.stepToEach()
	}
	if p.byKey == nil {
		p.byKey = map[string]*projection{}
	}
	if p.byKey[string(key)] == nil {
		p.byKey[string(key)] = &projection{}
	}
	return p.byKey[string(key)]
}

func (p *projection) stepToEach() *projection {
	if p.each == nil {
		p.each = &projection{}
	}
	return p.each
}

func (p *projection) union(other *projection) *projection {
	switch {
	case other == nil || p != nil && p.whole:
		return p
	case p == nil || other.whole:
		return other
	}
	both := &projection{byKey: map[string]*projection{}, each: p.each.union(other.each)}
	for _, one := range []*projection{p, other} {
		for key, below := range one.byKey {
			both.byKey[key] = both.byKey[key].union(below)
		}
	}
	return both
}

// at is what is read under some keys of an object.
func (p *projection) at(path ...string) *projection {
	for _, key := range path {
		if p == nil || p.whole {
			break
		}
		p = p.byKey[key].union(p.each)
	}
	return p
}

// items is what is read of each item of an array.
func (p *projection) items() *projection {
	if p.whole {
		return p
	}
	return p.each
}

func (p *projection) readsNoPart() bool {
	return p == nil || !p.whole && p.each == nil && len(p.byKey) == 0
}

// apply drops the rest of a value.
func (p *projection) apply(value *ast.Term) *ast.Term {
	if p.whole {
		return value
	}
	switch all := value.Value.(type) {
	case ast.Object:
		kept := ast.NewObject()
		all.Foreach(func(key, field *ast.Term) {
			if below := p.at(string(key.Value.(ast.String))); below != nil {
				kept.Insert(key, below.apply(field))
			}
		})
		return ast.NewTerm(kept)
	case *ast.Array:
		var kept []*ast.Term
		if p.each != nil {
			all.Foreach(func(item *ast.Term) { kept = append(kept, p.each.apply(item)) })
		}
		return ast.ArrayTerm(kept...)
	}
	return value
}
