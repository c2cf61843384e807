package term

import (
	"bytes"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
)

func TestConverterAgreesWithOPA(t *testing.T) {
	sharing := &Converter{Limit: 5}
	for _, text := range []string{
		`{"a":{"b":[1,"1",true,"true",null,"null",1.5e3,-0.25]},"b":"a"}`, `{"a":{"b":[1,"1"]},"c":{"b":[1,"1"]},"d":{},"e":[]}`,
		`{"\u00e9\n":"\ud83d\ude00\"","a":1,"a":2}`, `[]`, `"text"`, `12345678901234567890123`,
	} {
		want, err := ast.ValueFromReader(bytes.NewReader([]byte(text)))
		if err != nil {
			t.Fatal(err)
		}
		for _, got := range []*ast.Term{FromJSON([]byte(text)), sharing.fromJSON([]byte(text))} {
			if got.Value.Compare(want) != 0 {
				t.Errorf("%s gave %s", text, got)
			}
		}
	}
}
