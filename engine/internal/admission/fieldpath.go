package admission

import (
	"strconv"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// fieldPath is a field.Path that can stay on the stack. Validation names some hundred fields of
// each workload, and hardly any of them is wrong.
type fieldPath struct {
	parent *fieldPath
	kind   pathKind
	// name is that of a field, or a key.
	name  string
	index int
}

type pathKind uint8

const (
	childPath pathKind = iota
	keyPath
	indexPath
)

func newPath(name string) *fieldPath { return &fieldPath{name: name} }

// Child takes a field's name, or several with dots between them.
func (p *fieldPath) Child(name string) *fieldPath { return &fieldPath{parent: p, name: name} }

func (p *fieldPath) Key(key string) *fieldPath {
	return &fieldPath{parent: p, kind: keyPath, name: key}
}

func (p *fieldPath) Index(i int) *fieldPath { return &fieldPath{parent: p, kind: indexPath, index: i} }

func (p *fieldPath) String() string { return string(p.appendTo(nil)) }

// appendTo copies the names, since to keep one would move the whole path to the heap.
func (p *fieldPath) appendTo(text []byte) []byte {
	if p.parent == nil {
		return append(text, p.name...)
	}
	switch text = p.parent.appendTo(text); p.kind {
	case keyPath:
		return append(append(append(text, '['), p.name...), ']')
	case indexPath:
		return append(strconv.AppendInt(append(text, '['), int64(p.index), 10), ']')
	default:
		return append(append(text, '.'), p.name...)
	}
}

func (p *fieldPath) field() *field.Path { return field.NewPath(p.String()) }
