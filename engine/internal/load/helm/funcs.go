package helm

import (
	"encoding/base64"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"text/template"
	"time"
)

// repeatableFuncs replace the template functions that draw on chance or the clock, so that a chart
// renders to the same bytes each time.
func repeatableFuncs(seed uint64) template.FuncMap {
	const digits, letters = "0123456789", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	chance := rand.New(rand.NewPCG(seed, seed))
	textOf := func(alphabet string) func(int) string {
		return func(length int) string {
			checkLength(float64(length))
			text := make([]byte, max(length, 0))
			for i := range text {
				text[i] = alphabet[chance.IntN(len(alphabet))]
			}
			return string(text)
		}
	}
	word, hex := textOf(letters+digits), textOf(digits+"abcdef")
	funcs := template.FuncMap{
		"randAlphaNum": word,
		"randAscii":    word,
		"randAlpha":    textOf(letters),
		"randNumeric":  textOf(digits),
		"randBytes":    func(n int) string { return base64.StdEncoding.EncodeToString([]byte(word(n))) },
		"randInt":      func(least, bound int) int { return least + chance.IntN(bound-least) },
		"uuidv4":       func() string { return fmt.Sprintf("%s-%s-4%s-8%s-%s", hex(8), hex(4), hex(3), hex(3), hex(12)) },
		"shuffle":      func(text string) string { return text },
		"now":          func() time.Time { return time.Date(2026, time.January, 1, 12, 0, 0, 0, time.UTC) },
		"keys": func(dicts ...map[string]any) (keys []string) {
			for _, dict := range dicts {
				keys = append(keys, slices.Sorted(maps.Keys(dict))...)
			}
			return keys
		},
		"values": func(dict map[string]any) (values []any) {
			for _, key := range slices.Sorted(maps.Keys(dict)) {
				values = append(values, dict[key])
			}
			return values
		},
	}
	type certificate struct{ Cert, Key string }
	for _, name := range []string{"genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey", "buildCustomCert"} {
		funcs[name] = func(...any) certificate { return certificate{word(32), word(32)} }
	}
	for _, name := range []string{"genPrivateKey", "bcrypt", "htpasswd", "encryptAES"} {
		funcs[name] = func(...any) string { return word(32) }
	}
	return funcs
}
