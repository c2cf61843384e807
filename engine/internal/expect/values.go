package expect

import (
	"strings"

	"github.com/schedtest/sched-test/engine/internal/load/document"
	"github.com/schedtest/sched-test/engine/internal/load/scenario"
	"github.com/schedtest/sched-test/engine/internal/selector"
)

// readText reads what would match anything if it were empty.
func readText(r scenario.Reader, n *document.Node) string {
	text := strings.TrimRight(n.Str(), "\r\n")
	if strings.TrimSpace(text) == "" {
		r.Errorf(n.Pos(), "%s is empty", n.Key)
	}
	return text
}

func readCount(r scenario.Reader, n *document.Node) selector.Count {
	text := n.Text
	if n.Kind == document.Number {
		text = string(n.JSON())
	}
	count, err := selector.ParseCount(text)
	r.Check(n.Pos(), err)
	return count
}

// readCountKey reads the key count of an expectation that is not about pods. It defaults to at least one.
func readCountKey(r scenario.Reader, holder *document.Node) selector.Count {
	n := holder.Get("count")
	if n == nil {
		return selector.Count{Op: selector.AtLeast, N: 1}
	}
	count := readCount(r, n)
	if count.All {
		r.Errorf(n.Pos(), `all counts only pods; write a number or a comparison such as ">=1"`)
	}
	return count
}

// amounts has a quantity or a comparison for each of some resources.
type amounts map[string]selector.Amount

func readAmounts(r scenario.Reader, n *document.Node) amounts {
	r.NeedItems(n)
	all := amounts{}
	for _, field := range n.Items {
		amount, err := selector.ParseAmount(field.Text)
		r.Check(field.Pos(), err)
		r.CheckResourceName(field)
		all[field.Key] = amount
	}
	return all
}

func (amounts) Selection() scenario.Selection { return scenario.Selection{} }
