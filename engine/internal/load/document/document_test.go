package document

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/schedtest/sched-test/engine/internal/diag"
	"github.com/schedtest/sched-test/engine/internal/limits"
)

func asJSON(t *testing.T, data []byte, file string) string {
	t.Helper()
	text, err := Text(data)
	if err != nil {
		t.Fatal(err)
	}
	docs, errs := Parse(text, file)
	if len(errs) > 0 {
		return errs.String()
	}
	var all []string
	for _, doc := range docs {
		all = append(all, string(doc.JSON()))
	}
	return strings.Join(all, "\n")
}

func TestEverydayFilesReadAlike(t *testing.T) {
	const clean, want = "name: café\nlist:\n  - 0.5\n  - {up: true}\n", `{"name":"café","list":[0.5,{"up":true}]}`
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(clean)
		return text
	}
	for file, text := range map[string]string{
		"clean.yaml":       clean,
		"crlf.yaml":        strings.ReplaceAll("---\n"+clean+"---\n", "\n", "\r\n"),
		"cr.yaml":          strings.ReplaceAll("# top\n---\n"+clean, "\n", "\r"),
		"bom.yaml":         "\ufeff" + clean,
		"utf16le.yaml":     utf16(unicode.LittleEndian),
		"utf16be.yaml":     utf16(unicode.BigEndian),
		"latin1.yaml":      clean[:len(clean)-1] + " # caf\xe9\n",
		"empty-docs.yaml":  "# top\n---\n--- # none\n" + clean + "...\n---\n\n---",
		"no-newline.yaml":  strings.TrimSpace(clean),
		"yes.yaml":         strings.Replace(clean, "true", "yes", 1),
		"merge.yaml":       "<<: [{name: café, list: [.5, {up: on}]}, {name: other}]\n",
		"flow.yaml":        "{name: café, list: [0.5, {up: true}]}",
		"same-line.yaml":   "--- " + want,
		"tabs.json":        "\ufeff{\r\n\t\"name\": \"caf\\u00e9\",\r\n\t\"list\": [5e-1, {\"up\": true}]\r\n}\r\n",
		"json-in-yaml.yml": "# note\n---\n" + want + "\n# end\n",
	} {
		if got := asJSON(t, []byte(text), file); got != want {
			t.Errorf("%s: got %s", file, got)
		}
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	smallBomb := strings.Join(strings.SplitAfter(bomb, "\n")[:15], "") + "---\n"
	for _, c := range []struct{ file, text, want string }{
		{"f.yaml", "a:\n\tb: 1\n", "f.yaml:2:1: YAML does not allow tabs"},
		{"f.yaml", "x: 1\n---\na: 1\npods: *\n", `f.yaml:4:7: YAML reads * as an alias`},
		{"f.yaml", "pods: *-web\n", `f.yaml:1:7: YAML reads *-web as an alias`},
		{"f.yaml", "onlyOn: !gpu\n", `f.yaml:1:9: YAML reads !gpu as a tag`},
		{"f.yaml", "x: Go! Now\n---\né: [a! b, ! gpu]\n", `f.yaml:3:11: YAML drops a ! that stands alone; put the text in quotes: "! gpu"`},
		{"f.yaml", "running: != 3\n", `put it in quotes: "!= 3"`},
		{"f.yaml", "a: [" + strings.Repeat("{a: 1},", limits.DocumentMarks/3+1) + "]", "commas, colons, list items and brackets"},
		{"f.yaml", "a: 1\nrunning: >=2\n", `f.yaml:2:10: YAML reads > as`},
		{"f.yaml", "name: {{ .Values.name }}\n", "f.yaml:1:7: {{ … }} is a template"},
		{"f.yaml", "{{- if .Values.on }}\na: 1\n{{- end }}\n", "f.yaml:1:1: {{ … }} is a template"},
		{"f.yaml", "a: 1\n<<<<<<< HEAD\nb: 2\n", "f.yaml:2:1: this is a marker of a merge conflict"},
		{"f.yaml", "a:\u00a01\nb: 2\n", "f.yaml:1:3: this is a no-break space"},
		{"f.yaml", "```yaml\na: 1\n```\n", "f.yaml:1:1: this is a fence"},
		{"f.yaml", "a: 1\n\ufeff---\nb: 2\n", "f.yaml:2:1: this line starts with a byte order mark"},
		{"f.yaml", "a: {}\n ---\nb: 2\n", "f.yaml:2:1: documents are parted by exactly ---"},
		{"f.yaml", "a: 1\n--\nb: 2\n", "f.yaml:2:1: documents are parted by exactly ---"},
		{"f.json", "// note\n{\n\"a\": 1}", "f.json:1:1: JSON has no comments"},
		{"f.yaml", "a\x00:\x00", "UTF-16 with no byte order mark"},
		{"f.yaml", "a: &a [*a]\n", "nested deeper than the limit"},
		{"f.yaml", bomb, "aliases expand to more than the limit"},
		{"f.yaml", strings.Repeat(smallBomb, 100), "aliases expand to more than the limit"},
		{"f.yaml", "a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300), "nested deeper than the limit"},
		{"f.json", `{"a":` + strings.Repeat("[", 1e5), "nested deeper than the limit"},
		{"f.json", "{\"a\": 1\n \"b\": 2}", "f.json:2:2: invalid JSON"},
		{"f.yaml", "a: " + strings.Repeat("x", limits.DocumentSize), "larger than the limit"},
	} {
		if got := asJSON(t, []byte(c.text), c.file); !strings.Contains(got, c.want) {
			t.Errorf("%.40q: got %.200s, want %s", c.text, got, c.want)
		}
	}
}

func TestPositions(t *testing.T) {
	for file, text := range map[string]string{
		"f.yaml": "x: 1\n---\na:\n    b:   7\n",
		"f.json": "{\"x\": 1}\n\n{\"a\": {\n    \"b\": 7}}",
	} {
		docs, errs := Parse([]byte(text), file)
		if len(errs) > 0 {
			t.Fatal(errs)
		}
		if b := docs[1].Get("a", "b"); b.KeyPos() != (diag.Pos{File: file, Line: 4, Column: 5}) || b.Pos().Column != 10 {
			t.Errorf("%s: key at %v, value at %v", file, b.KeyPos(), b.Pos())
		}
	}
}

// FuzzJSON holds our parser against encoding/json.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{`{"a":[1,-2.5e3,true,null,"\u00e9\n"],"b":{}}`, `[1,]`, `{"a" 1}`, `"\x"`, `01`, "[\"\t\"]", `{}{}`, "[1\x01]", `1"a"`, ``} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		tree, err := ParseJSON(text, diag.Pos{Line: 1, Column: 1})
		if err != nil && strings.Contains(err.Message, "nested deeper") {
			return
		}
		if (err == nil) != json.Valid(text) {
			t.Fatalf("%q: %v", text, err)
		}
		var want, got any
		if json.Unmarshal(text, &want) == nil && utf8.Valid(text) {
			if err := json.Unmarshal(tree.JSON(), &got); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%q came back as %s", text, tree.JSON())
			}
		}
	})
}

// FuzzStream checks that any text gives valid JSON or an error, however small the pieces.
func FuzzStream(f *testing.F) {
	for _, list := range lists {
		f.Add([]byte(list), 16)
	}
	f.Fuzz(func(t *testing.T, text []byte, large int) {
		s := FromReader(bytes.NewReader(text), "f.yaml")
		s.large = max(8, large%256)
		readEach(s, func(d Document) {
			if d.List(); !json.Valid(d.JSON()) {
				t.Errorf("%q gave %s", text, d.JSON())
			}
		})
	})
}
