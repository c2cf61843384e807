package document

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/schedtest/sched-test/engine/internal/diag"
)

const unrenderedTemplate = "{{ … }} is a template that has not been rendered; name the chart's folder, which has Chart.yaml, as the source"

// mistake is a common cause of a syntax error. The pattern's group marks the column.
type mistake struct {
	pattern *regexp.Regexp
	advice  string
}

var mistakes = sync.OnceValue(func() []mistake {
	const valueStart = `(?:^\s*|[:\-] +|[\[{,] *)`
	return []mistake{
		{regexp.MustCompile(`^(<<<<<<<|=======$|>>>>>>>)`), "this is a marker of a merge conflict"},
		{regexp.MustCompile("^(```)"), "this is a fence from a Markdown page; remove it"},
		{regexp.MustCompile(`^(\x{feff})`), "this line starts with a byte order mark, as joining two files leaves; remove it"},
		{regexp.MustCompile(`^( +---|--|----+)\s*$`), "documents are parted by exactly ---, at the start of a line"},
		{regexp.MustCompile(`^\s*(//|/\*)`), "JSON has no comments, and those of YAML start with #"},
		{regexp.MustCompile(`^[^"'#]*?(\{\{)`), unrenderedTemplate},
		{regexp.MustCompile(`^[ \-]*(\t)\s*[^\s#]`), "YAML does not allow tabs in indentation; use spaces"},
		{regexp.MustCompile(`^[^"'#]*?(\x{a0})`), "this is a no-break space, as copying from a web page leaves; use plain spaces"},
		{regexp.MustCompile(valueStart + `(\*)(?:[^\w]|$)`), `YAML reads * as an alias; put the selector in quotes: "*"`},
		{regexp.MustCompile(valueStart + `(>) *[=\d]`), `YAML reads > as the start of a block of text; put the comparison in quotes: ">=2"`},
		{regexp.MustCompile(valueStart + `(!)[^!\s]`), `YAML reads ! as the start of a tag; put the text in quotes: "!key"`},
		{regexp.MustCompile(valueStart + `([“‘])`), "these are typographic quotes; use plain ones"},
	}
})

// yamlError gives a syntax error a place, and its cause if it is a common one.
func yamlError(err error, text []byte, start diag.Pos) *diag.Error {
	message, line := strings.TrimPrefix(err.Error(), "yaml: "), 1
	if where, rest, found := strings.Cut(message, ": "); found && strings.HasPrefix(where, "line ") {
		line, _ = strconv.Atoi(strings.TrimPrefix(where, "line "))
		message = rest
	}
	at := func(line, column int) diag.Pos {
		return diag.Pos{File: start.File, Line: start.Line + line - 1, Column: column}
	}
	if strings.Contains(message, "exceeded max depth") {
		return TooDeep(at(line, 1))
	}
	if rest, isAlias := strings.CutPrefix(message, "unknown anchor '"); isAlias {
		alias := "*" + strings.TrimSuffix(rest, "' referenced")
		before, _, _ := bytes.Cut(text, []byte(alias))
		return diag.Errorf(advance(start, before), "YAML reads %s as an alias, and there is no such anchor; if it is a selector, put it in quotes", Shorten(alias))
	}
	// The parser names the line where the enclosing value starts, or one next to the error.
	for _, number := range []int{line, line + 1, line - 1, 1} {
		source := Line(text, number)
		for _, s := range mistakes() {
			if m := s.pattern.FindStringSubmatchIndex(source); m != nil {
				return diag.Errorf(at(number, utf8.RuneCountInString(source[:m[2]])+1), "%s", s.advice)
			}
		}
	}
	if before, _, found := bytes.Cut(text, []byte("{{")); found && (bytes.Contains(text, []byte(".Values")) || bytes.Contains(text, []byte("{{-"))) {
		return diag.Errorf(advance(start, before), "%s", unrenderedTemplate)
	}
	return diag.Errorf(at(line, 1), "invalid YAML at or after this line: %s", message)
}
