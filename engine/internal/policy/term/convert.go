package term

import (
	"encoding/json"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/zeebo/xxh3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/load/document"
)

// FromJSON converts JSON that was marshalled or checked before, and so cannot be malformed. The text must not change.
func FromJSON(data []byte) *ast.Term { return new(Converter).fromJSON(data) }

// ToJSON writes what came from JSON, with its keys in order.
func ToJSON(term *ast.Term) string {
	value, _ := ast.JSON(term.Value)
	data, _ := json.Marshal(value)
	return string(data)
}

// FromObject converts an object of the Kubernetes API, whose own apiVersion and kind may be blank.
func FromObject(object metav1.Object, apiVersion, kind string) *ast.Term {
	return new(Converter).FromObject(object, apiVersion, kind)
}

// Converter converts the objects of a cluster, which have most of their parts in common. It belongs to one goroutine.
type Converter struct {
	// Limit is how many parts it remembers, for later objects to share.
	Limit int

	parser document.JSONParser
	parts  map[xxh3.Uint128]*ast.Term
	keys   map[string]*ast.Term
	text   []byte
}

// FromObject is the function of that name, with shared parts.
func (c *Converter) FromObject(object metav1.Object, apiVersion, kind string) *ast.Term {
	data, _ := json.Marshal(object)
	term := c.fromJSON(data)
	if fields, ok := term.Value.(ast.Object); ok {
		Set(fields, "apiVersion", ast.InternedTerm(apiVersion))
		Set(fields, "kind", ast.InternedTerm(kind))
	}
	return term
}

func (c *Converter) fromJSON(data []byte) *ast.Term {
	tree, err := c.parser.Parse(data, diag.Pos{})
	if err != nil {
		return ast.ObjectTerm()
	}
	return c.convert(tree)
}

func (c *Converter) convert(n *document.Node) *ast.Term {
	switch n.Kind {
	case document.Null:
		return ast.NullTerm()
	case document.Bool:
		return ast.BooleanTerm(n.IsTrue())
	case document.Number:
		return ast.NumberTerm(json.Number(n.Text))
	case document.String:
		return ast.StringTerm(n.Text)
	case document.List:
		items := make([]*ast.Term, len(n.Items))
		for i, item := range n.Items {
			items[i] = c.part(item)
		}
		return ast.ArrayTerm(items...)
	default:
		object := ast.NewObjectWithCapacity(len(n.Items))
		for _, field := range n.Items {
			object.Insert(c.key(field.Key), c.part(field))
		}
		return ast.NewTerm(object)
	}
}

func (c *Converter) key(text string) *ast.Term {
	term := c.keys[text]
	if term == nil {
		if term = ast.StringTerm(text); c.Limit == 0 {
			return term
		}
		if c.keys == nil || len(c.keys) >= c.Limit {
			c.keys = map[string]*ast.Term{}
		}
		c.keys[text] = term
	}
	return term
}

func (c *Converter) part(n *document.Node) *ast.Term {
	if c.Limit == 0 {
		return c.convert(n)
	}
	c.text = n.AppendJSON(c.text[:0])
	key := xxh3.Hash128(c.text)
	term := c.parts[key]
	if term == nil {
		if term = c.convert(n); c.parts == nil || len(c.parts) >= c.Limit {
			c.parts = map[xxh3.Uint128]*ast.Term{}
		}
		c.parts[key] = term
	}
	return term
}
