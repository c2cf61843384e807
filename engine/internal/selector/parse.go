package selector

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/kinds"
)

// Parse reads a label selector, a name or KIND/NAME.
func Parse(text string, pos diag.Pos) (Term, error) {
	if strings.ContainsAny(text, "=!") || strings.Contains(text, " in ") || strings.Contains(text, " notin ") {
		return ParseLabels(text, pos)
	}
	term := Term{Text: text, Pos: pos}
	name := strings.TrimSpace(text)
	if kind, rest, hasKind := strings.Cut(name, "/"); hasKind {
		if kind == "" || rest == "" || strings.Contains(rest, "/") {
			return term, fmt.Errorf("%q is not KIND/NAME; a namespace goes under the key namespace", text)
		}
		if kinds.InWrongGroup(kind) {
			short, group, _ := strings.Cut(kind, ".")
			return term, fmt.Errorf("the API group %s has no %s; write %s/%s", group, short, short, rest)
		}
		if name = rest; kind != "*" {
			term.Kind = kinds.Resolve(kind)
		}
	}
	if name == "" {
		return term, errors.New(`the selector is empty; "*" selects everything`)
	}
	if strings.ContainsAny(name, ", ") {
		return term, fmt.Errorf("%q is neither a name nor a label selector; write several names as a list: [a, b]", text)
	}
	term.Name = Glob(name)
	return term, nil
}

// ParseLabels reads a label selector, as kubectl -l does.
func ParseLabels(text string, pos diag.Pos) (Term, error) {
	parsed, err := labels.Parse(text)
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), " (e.g.")
		return Term{}, fmt.Errorf("%q is not a label selector: %s", text, reason)
	}
	if parsed.Empty() {
		return Term{}, errors.New(`the label selector is empty; "*" selects everything`)
	}
	return Term{Text: text, Pos: pos, Labels: parsed}, nil
}

var errSwallowed = errors.New(`this is empty; YAML reads an unquoted >2 as an empty block of text, so write ">2"`)

func cutOp(text string) (Op, string) {
	text = strings.TrimSpace(text)
	for _, op := range []Op{AtLeast, AtMost, NotEqual, More, Less} {
		if rest, ok := strings.CutPrefix(text, string(op)); ok {
			return op, strings.TrimSpace(rest)
		}
	}
	return Equal, strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(text, "="), "="))
}

// ParseCount reads a number, a comparison or `all`.
func ParseCount(text string) (Count, error) {
	if text == "all" {
		return Count{Text: text, All: true}, nil
	}
	if text == "" {
		return Count{}, errSwallowed
	}
	op, digits := cutOp(text)
	n, err := strconv.ParseUint(digits, 10, 31)
	if err != nil {
		return Count{}, fmt.Errorf(`%q is not a count such as 3, ">=2" or all`, text)
	}
	return Count{Text: text, Op: op, N: int(n)}, nil
}

// ParseAmount reads a quantity or a comparison with one.
func ParseAmount(text string) (Amount, error) {
	if text == "" {
		return Amount{}, errSwallowed
	}
	op, number := cutOp(text)
	quantity, err := ParseQuantity(number)
	return Amount{Text: text, Op: op, Quantity: quantity}, err
}

// ParseQuantity reads a quantity as Kubernetes does, and says how to spell one that it refuses.
func ParseQuantity(text string) (resource.Quantity, error) {
	// Arithmetic on a longer number, or a longer exponent, can take minutes.
	const longest, largestExponent = 64, 30
	text = strings.TrimSpace(text)
	exponent := 0
	if e := strings.LastIndexAny(text, "eE"); e >= 0 {
		exponent, _ = strconv.Atoi(text[e+1:])
	}
	if len(text) > longest || exponent > largestExponent || exponent < -largestExponent {
		return resource.Quantity{}, fmt.Errorf("%.64q is out of the range of a quantity", text)
	}
	quantity, err := resource.ParseQuantity(text)
	if err == nil {
		return quantity, nil
	}
	unit := strings.TrimLeft(text, "0123456789.")
	number := strings.TrimSuffix(text, unit)
	unit = strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(strings.TrimSpace(unit)), "B"), "I")
	if number != "" && len(unit) == 1 && strings.ContainsAny(unit, "KMGTP") {
		return quantity, fmt.Errorf("%q is not a quantity; did you mean %s%si?", text, number, unit)
	}
	return quantity, fmt.Errorf("%q is not a quantity such as 2, 500m or 1Gi", text)
}
