name: sched-test
description: Test Kubernetes scheduling before a merge, with no cluster.
branding:
  icon: check-square
  color: blue

# A list takes one item a line, so that paths may hold spaces and commas.
inputs:
  command:
    description: run or check.
    default: run
  paths:
    description: For run, scenario files and folders (by default scenarios). For check, the manifests. A list.
  shard:
    description: For run, the part to run, as I/N.
  cluster:
    description: For check, the snapshot or other sources of the cluster. A list.
  namespace:
    description: For check, the namespace of manifests that name none.
  release:
    description: For check, the Helm release of the charts.
  values:
    description: For check, Helm values files. A list.
  base:
    description: For check, the commit to compare with, so that only what is new or worse fails. Empty compares with nothing.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  base-folder:
    description: For check, a checkout of the base that an earlier step prepared, in place of base.
  pull:
    description: true downloads the remote charts that the paths name, and caches them.
    default: "false"
  policy:
    description: Rego files and folders. A list.
  output:
    description: Reports to write, each as FORMAT=FILE. A list.
  args:
    description: More arguments, such as --survive=zone. A list.
  working-directory:
    description: The folder that paths are relative to.
    default: .
  binary:
    description: A sched-test that is installed already. Without it, the action builds its own source and caches the program.

outputs:
  exit-status:
    description: 0 all held, 1 something did not hold, 2 the input or the call is wrong.
    value: ${{ steps.test.outputs.exit-status }}

runs:
  using: composite
  steps:
    - id: source
      if: inputs.binary == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action-build" name
    - id: cache
      if: inputs.binary == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.source.outputs.binary }}
        key: ${{ steps.source.outputs.key }}
    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/setup-go@v7
      with:
        go-version: ${{ steps.source.outputs.go-version }}
        cache: false
    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action-build" build
    # Saved before the test, since a job that fails saves no cache at its end.
    - if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.source.outputs.binary }}
        key: ${{ steps.source.outputs.key }}
    - id: charts
      if: inputs.pull == 'true'
      uses: actions/cache/restore@v5
      with:
        path: "**/.sched-test/charts"
        key: sched-test-charts-${{ hashFiles('**/.sched-test/charts.lock') }}
        restore-keys: sched-test-charts-
    - id: test
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action"
      env:
        INPUT_BINARY: ${{ inputs.binary || steps.source.outputs.binary }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_CLUSTER: ${{ inputs.cluster }}
        INPUT_NAMESPACE: ${{ inputs.namespace }}
        INPUT_RELEASE: ${{ inputs.release }}
        INPUT_VALUES: ${{ inputs.values }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_BASE_FOLDER: ${{ inputs.base-folder }}
        INPUT_PULL: ${{ inputs.pull }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_OUTPUT: ${{ inputs.output }}
        INPUT_ARGS: ${{ inputs.args }}
    - if: always() && inputs.pull == 'true' && steps.charts.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: "**/.sched-test/charts"
        key: ${{ steps.charts.outputs.cache-primary-key }}
