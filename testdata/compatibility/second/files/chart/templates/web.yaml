{{- if .Capabilities.APIVersions.Has "old.example.com/v1" }}{{ fail "the old API is served" }}{{ end }}
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }} }
spec:
  replicas: 2
  selector: {matchLabels: {app: {{ .Release.Name }} }}
  template:
    metadata: {labels: {app: {{ .Release.Name }} }}
    spec:
      containers: [{name: main, image: web, resources: {requests: {cpu: {{ .Values.cpu }}, memory: 1Gi}}}]
