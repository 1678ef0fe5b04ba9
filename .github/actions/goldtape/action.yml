name: goldtape
description: Replay an LLM agent's golden traces against a change, and fail on what is proven worse.

inputs:
  working-directory:
    description: The folder that holds goldtape.yaml.
    default: .
  config:
    description: The config file, if it is not goldtape.yaml.
    default: ""
  args:
    description: More flags for `goldtape check`, quoted as for a shell.
    default: ""
  name:
    description: Tells this check's comment and artifact from another's in the same job and folder.
    default: ""
  trust-base:
    description: Take the goldens and the gate's settings from the base, so that a change cannot loosen its own gate.
    default: "false"
  setup:
    description: A shell command that readies the base's files for agent.command.
    default: ""
  explain:
    description: On a regression, spend more model calls to find the lines that bring it.
    default: "false"
  reuse:
    description: Keep samples between pushes, so that the same requests are paid for once.
    default: "true"
  memory:
    description: Keep the baseline's answers on the default branch, so that pull requests make fewer calls.
    default: "true"
  shard:
    description: Check only this part of the corpus, as 2/4, and leave the verdict to a job that merges.
    default: ""
  merge:
    description: Give the verdict on this run's shards.
    default: "false"
  comment:
    description: Keep a comment on the pull request.
    default: "true"
  token:
    description: The token that comments, and that fetches the base if the checkout cannot.
    default: ${{ github.token }}

outputs:
  verdict:
    description: The result's verdict, such as unchanged or regressed.
    value: ${{ steps.report.outputs.verdict }}
  exit-code:
    description: 0 pass, 1 regressed, 2 error, 3 inconclusive.
    value: ${{ steps.report.outputs.exit-code }}
  base:
    description: The commit that the change was checked against, if any.
    value: ${{ steps.prepare.outputs.base }}
  reports:
    description: The folder with result.json, junit.xml, report.md, report.html and samples.jsonl.
    value: ${{ steps.prepare.outputs.reports }}
  artifact:
    description: The name under which that folder is uploaded.
    value: ${{ steps.prepare.outputs.artifact }}
  comment-url:
    description: The comment's address, if this run wrote one.
    value: ${{ steps.report.outputs.comment-url }}
  binary:
    description: The path of goldtape, for later steps.
    value: ${{ steps.source.outputs.binary }}

# No expression stands in a script: every value reaches one through env.
runs:
  using: composite
  steps:
    - id: source
      name: Identify the source
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/binary.sh" identify

    - id: binary
      name: Restore the binary
      if: steps.source.outputs.present != 'true'
      uses: actions/cache/restore@v6
      with:
        path: ${{ steps.source.outputs.binary }}
        key: ${{ steps.source.outputs.key }}

    - name: Install Go, on a runner that has none
      if: steps.source.outputs.present != 'true' && steps.binary.outputs.cache-hit != 'true' && steps.source.outputs.go != ''
      uses: actions/setup-go@v7
      with:
        go-version: ${{ steps.source.outputs.go }}
        cache: false

    - id: build
      name: Build the binary
      if: steps.source.outputs.present != 'true' && steps.binary.outputs.cache-hit != 'true'
      shell: bash
      env:
        GOLDTAPE: ${{ steps.source.outputs.binary }}
      run: bash "$GITHUB_ACTION_PATH/binary.sh" build

    # Before any of the project's code runs.
    - name: Save the binary
      if: steps.build.outcome == 'success'
      uses: actions/cache/save@v6
      with:
        path: ${{ steps.source.outputs.binary }}
        key: ${{ steps.source.outputs.key }}

    - id: prepare
      name: Find the base
      shell: bash
      env:
        GOLDTAPE: ${{ steps.source.outputs.binary }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_TRUST_BASE: ${{ inputs.trust-base }}
        INPUT_SETUP: ${{ inputs.setup }}
        INPUT_EXPLAIN: ${{ inputs.explain }}
        INPUT_REUSE: ${{ inputs.reuse }}
        INPUT_MEMORY: ${{ inputs.memory }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_MATRIX: ${{ toJSON(matrix) }}
      run: '"$GOLDTAPE" github prepare'

    - id: model
      name: Restore the text model
      if: steps.prepare.outputs.cache != ''
      uses: actions/cache/restore@v6
      with:
        path: ${{ steps.prepare.outputs.cache }}/models
        key: goldtape-model
        restore-keys: goldtape-model-

    - name: Restore earlier samples
      if: steps.prepare.outputs.reuse != ''
      uses: actions/cache/restore@v6
      with:
        path: ${{ steps.prepare.outputs.reuse }}
        key: ${{ steps.prepare.outputs.reuse-prefix }}${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ steps.prepare.outputs.reuse-prefix }}

    - name: Restore the memory of the baseline
      if: steps.prepare.outputs.memory != ''
      uses: actions/cache/restore@v6
      with:
        path: ${{ steps.prepare.outputs.memory }}
        key: ${{ steps.prepare.outputs.memory-key }}
        restore-keys: ${{ steps.prepare.outputs.memory-prefix }}

    - name: Download the shards
      if: steps.prepare.outputs.shards != ''
      uses: actions/download-artifact@v8
      with:
        pattern: ${{ steps.prepare.outputs.shard-pattern }}
        path: ${{ steps.prepare.outputs.shards }}

    - id: check
      name: Check
      if: steps.prepare.outputs.ready == 'true'
      shell: bash
      env:
        GOLDTAPE: ${{ steps.source.outputs.binary }}
        GOLDTAPE_JOB: ${{ steps.prepare.outputs.job }}
        GOLDTAPE_CACHE: ${{ steps.prepare.outputs.cache }}
      run: '"$GOLDTAPE" github check'

    - name: Save the text model
      if: steps.check.outputs.model-key != '' && steps.check.outputs.model-key != steps.model.outputs.cache-matched-key
      uses: actions/cache/save@v6
      with:
        path: ${{ steps.prepare.outputs.cache }}/models
        key: ${{ steps.check.outputs.model-key }}

    - name: Save the samples for a later push
      if: steps.prepare.outputs.reuse != '' && steps.check.outputs.sampled == 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ steps.prepare.outputs.reuse }}
        key: ${{ steps.prepare.outputs.reuse-prefix }}${{ github.run_id }}-${{ github.run_attempt }}

    - name: Save the memory of the baseline
      if: steps.check.outputs.remembered == 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ steps.prepare.outputs.memory }}
        key: ${{ steps.prepare.outputs.memory-key }}

    # A full store must not change the verdict. A shard has nothing else to show for its work.
    - id: upload
      name: Upload the reports and samples
      if: ${{ !cancelled() && steps.prepare.outputs.job != '' }}
      continue-on-error: ${{ inputs.shard == '' }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.prepare.outputs.artifact }}
        path: ${{ steps.prepare.outputs.reports }}
        overwrite: ${{ steps.prepare.outputs.overwrite }}

    - id: report
      name: Report
      if: ${{ !cancelled() && steps.prepare.outputs.job != '' }}
      shell: bash
      env:
        GOLDTAPE: ${{ steps.source.outputs.binary }}
        GOLDTAPE_JOB: ${{ steps.prepare.outputs.job }}
        ARTIFACT_URL: ${{ steps.upload.outputs.artifact-url }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: '"$GOLDTAPE" github report'
