package script

import (
	"encoding/json"

	"k8s.io/client-go/kubernetes/scheme"
)

// stepJSON lets a script pass to a recorder that is built with the types of another Kubernetes.
type stepJSON struct {
	Action Action
	Object json.RawMessage `json:",omitempty"`
	Pick   int
}

// WithKind gives a copy that has apiVersion and kind.
func WithKind(object Object) Object {
	kinds, _, err := scheme.Scheme.ObjectKinds(object)
	if err != nil {
		panic(err)
	}
	object = object.DeepCopyObject().(Object)
	object.GetObjectKind().SetGroupVersionKind(kinds[0])
	return object
}

// MarshalJSON implements json.Marshaler.
func (s Step) MarshalJSON() (text []byte, err error) {
	written := stepJSON{Action: s.Action, Pick: s.Pick}
	if s.Object != nil {
		if written.Object, err = json.Marshal(WithKind(s.Object)); err != nil {
			return nil, err
		}
	}
	return json.Marshal(written)
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *Step) UnmarshalJSON(text []byte) error {
	var written stepJSON
	if err := json.Unmarshal(text, &written); err != nil {
		return err
	}
	if s.Action, s.Pick = written.Action, written.Pick; written.Object == nil {
		return nil
	}
	object, _, err := scheme.Codecs.UniversalDeserializer().Decode(written.Object, nil, nil)
	s.Object, _ = object.(Object)
	return err
}
