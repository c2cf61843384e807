apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: fleet}
spec:
  generators: [{list: {elements: [{name: small, cpu: "1"}, {name: big, cpu: "9"}]}}]
  template:
    metadata: {name: "{{name}}"}
    spec:
      destination: {name: "{{name}}"}
      source: {repoURL: "https://git.example.com/charts", path: chart, helm: {parameters: [{name: cpu, value: "{{cpu}}"}]}}
