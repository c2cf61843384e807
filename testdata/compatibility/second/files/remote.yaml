{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: remote}, spec: {source: {repoURL: "https://charts.example.com", chart: web, targetRevision: 1.x}}}
