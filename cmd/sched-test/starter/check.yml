name: sched-test
on:
  pull_request:
permissions:
  contents: read
# The action builds sched-test from the repository named here, and downloads no release.
# Name the copy that you can reach, and pin a commit so that the gate changes only when you choose.
jobs:
{{- range .}}
  {{.Job}}:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: schedtest/sched-test@main
        with:
          command: check
          cluster: {{scalar .Cluster}}
          paths: {{scalar .Path}}
{{- with .Release}}
          release: {{scalar .}}
{{- end}}
          pull: true
{{- end}}
