name: Sweep benchmarks

on:
  workflow_dispatch:
    inputs:
      allocations:
        description: Names or patterns, separated by spaces. Empty means all.
        type: string
      changed-since:
        description: Only what changed since this commit, tag or branch, such as origin/main
        type: string
      baseline:
        description: The run id of an earlier sweep. A point that is confirmed to be worse than there fails its job.
        type: string
      canary:
        description: Of jobs that share a risk, run the cheapest first, and the others only if it passes a point
        type: boolean
        default: true
      eval-only:
        description: Run the evals and skip throughput
        type: boolean
        default: false
      eval-limit:
        description: Score only this many samples
        type: string
      agentx-fast:
        description: Run each trace replay for 20 minutes
        type: boolean
        default: false
      require-power:
        description: Fail a job whose power samples are invalid
        type: boolean
        default: false

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RECIPES: recipes
  GENERATED: generated
  EVAL_ONLY: ${{ inputs.eval-only && 'yes' || '' }}
  BASELINE: ${{ inputs.baseline }}

jobs:
  plan:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    outputs:
      jobs: ${{ steps.select.outputs.jobs }}
      canaries: ${{ steps.select.outputs.canaries }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/benchsmith-install

      - name: Select allocations
        id: select
        env:
          ALLOCATIONS: ${{ inputs.allocations }}
          CHANGED_SINCE: ${{ inputs.changed-since }}
          CANARY: ${{ inputs.canary && 'yes' || '' }}
        run: |
          read -ra patterns <<<"${ALLOCATIONS}"
          matrix=(npx --no-install benchsmith matrix --recipes "${RECIPES}" --out "${GENERATED}" --format jobs
            ${BASELINE:+--with-rerun} ${EVAL_ONLY:+--evals-only} ${CHANGED_SINCE:+"--changed-since=${CHANGED_SINCE}"})
          jobs="$("${matrix[@]}" ${CANARY:+--wave=rest} -- "${patterns[@]}")"
          echo "jobs=${jobs}" >>"${GITHUB_OUTPUT}"
          [[ -n "${CANARY}" ]] || exit 0
          canaries="$("${matrix[@]}" --wave=canaries -- "${patterns[@]}")"
          echo "canaries=${canaries}" >>"${GITHUB_OUTPUT}"

  run:
    name: ${{ matrix.job.name }}
    needs: [plan, canary]
    if: ${{ !cancelled() && needs.plan.result == 'success' && needs.plan.outputs.jobs != '[]' }}
    strategy:
      fail-fast: false
      matrix:
        job: ${{ fromJSON(needs.plan.outputs.jobs) }}
    runs-on: &runner
      - self-hosted
      - ${{ matrix.job.runner }}
    timeout-minutes: ${{ matrix.job.timeout-minutes }}
    permissions: &permissions
      contents: read
      actions: read
    steps: &steps
      - name: Fetch the canary's verdict
        if: ${{ matrix.job.canary }}
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: canary_${{ matrix.job.canary }}
          merge-multiple: true
          path: ${{ runner.temp }}
      - name: Stop if the canary failed
        if: ${{ matrix.job.canary }}
        run: |
          [[ ! -s "${RUNNER_TEMP}/canary-failure" ]] || { cat "${RUNNER_TEMP}/canary-failure" >&2; exit 1; }

      - name: Cancel jobs that this runner left behind
        timeout-minutes: 10
        run: &cancel-jobs |
          own=(--user="$(id -un)" --name="${RUNNER_NAME}")
          scancel "${own[@]}"
          while [[ -n "$(squeue --noheader "${own[@]}")" ]]; do sleep 2; done

      # The workspace outlives jobs, and one that was killed can leave it in a state that git refuses.
      - id: checkout
        continue-on-error: true
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Empty the broken workspace
        if: ${{ steps.checkout.outcome == 'failure' }}
        run: find "${GITHUB_WORKSPACE:?}" -mindepth 1 -delete
      - name: Check out afresh
        if: ${{ steps.checkout.outcome == 'failure' }}
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/benchsmith-install

      - name: Fetch the baseline
        if: ${{ inputs.baseline }}
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          run-id: ${{ inputs.baseline }}
          github-token: ${{ github.token }}
          pattern: '*server_logs_*'
          path: ${{ runner.temp }}/baseline
      - name: Check the baseline before any GPU is taken
        if: ${{ inputs.baseline }}
        run: |
          compgen -G "${RUNNER_TEMP}/baseline/*" >/dev/null ||
            { echo 'The baseline has no run folders. Is it a sweep, and have its artifacts expired?' >&2; exit 1; }

      - name: Submit and wait
        id: submit
        env: &submission
          ALLOCATION: ${{ matrix.job.name }}
          EVAL_LIMIT: ${{ inputs.eval-limit }}
          AGENTX_FAST: ${{ inputs.agentx-fast && 'yes' || '' }}
          REQUIRE_POWER: ${{ inputs.require-power && 'yes' || '' }}
          HF_TOKEN: ${{ secrets.HF_TOKEN }}
        run: |
          npx --no-install benchsmith submit "${ALLOCATION}" --recipes "${RECIPES}" --out "${GENERATED}" --wait \
            --job-name "${RUNNER_NAME}" ${EVAL_ONLY:+--eval-only} ${EVAL_LIMIT:+"--eval-limit=${EVAL_LIMIT}"} \
            ${AGENTX_FAST:+--agentx-fast} ${REQUIRE_POWER:+--require-power} >"${RUNNER_TEMP}/run"

      - name: Release the nodes
        if: ${{ always() }}
        timeout-minutes: 10
        run: *cancel-jobs

      # A node's fault says nothing of the risk. The file is uploaded even if empty, to replace an earlier attempt's.
      - name: Judge the canary
        id: judge
        if: ${{ always() && github.job == 'canary' && steps.submit.outcome != 'skipped' }}
        run: |
          run="$(<"${RUNNER_TEMP}/run")"
          npx --no-install benchsmith status "${run:?No job was submitted}" --out "${GENERATED}" --json | node -e '
            const { jobId, name, points, failure } = JSON.parse(fs.readFileSync(0)).at(-1);
            if (["benchmark", "none"].includes(failure?.fault) && !points.some(({ status }) => status === "passed"))
              console.log("Not submitted: its canary,", jobId, name + ", failed:", failure.cause.split("\n")[0]);
          ' >"${RUNNER_TEMP}/canary-failure"
      - name: Upload the canary's verdict
        if: ${{ always() && steps.judge.outcome != 'skipped' }}
        uses: ./.github/actions/benchsmith-upload
        with:
          name: canary_${{ matrix.job.name }}
          path: ${{ runner.temp }}/canary-failure

      - name: Gate on results and scores
        id: collect
        if: ${{ always() && steps.submit.outcome != 'skipped' }}
        run: |
          run="$(<"${RUNNER_TEMP}/run")"
          npx --no-install benchsmith export artifacts "${run:?No job was submitted}" --runner-name "${RUNNER_NAME}" \
            --attempt "${GITHUB_RUN_ATTEMPT}" >>"${GITHUB_OUTPUT}"
          npx --no-install benchsmith collect "${run}" --runner-name "${RUNNER_NAME}" --out "${RUNNER_TEMP}/collected"

      - name: Upload results
        if: ${{ success() && steps.collect.outputs.results }}
        uses: ./.github/actions/benchsmith-upload
        with:
          name: ${{ steps.collect.outputs.results }}
          path: |
            ${{ runner.temp }}/collected
            !${{ runner.temp }}/collected/agg_eval_all.json
            !${{ runner.temp }}/collected/power_validation_*
      - name: Upload eval files
        if: ${{ always() && steps.collect.outputs.evals }}
        uses: ./.github/actions/benchsmith-upload
        with:
          name: ${{ steps.collect.outputs.evals }}
          path: ${{ steps.collect.outputs.folder }}/logs/eval_results
      - name: Upload trace replay files
        if: ${{ always() && steps.collect.outputs.agentic }}
        uses: ./.github/actions/benchsmith-upload
        with:
          name: ${{ steps.collect.outputs.agentic }}
          path: |
            ${{ steps.collect.outputs.folder }}/logs/agentic
            !${{ steps.collect.outputs.folder }}/logs/agentic/**/inputs.json
      - name: Upload power samples
        if: ${{ always() && steps.collect.outputs.power }}
        uses: ./.github/actions/benchsmith-upload
        with:
          name: ${{ steps.collect.outputs.power }}
          path: |
            ${{ steps.collect.outputs.folder }}/logs/power
            ${{ runner.temp }}/collected/power_validation_*
      - name: Upload the run folder with its logs
        if: ${{ always() && steps.collect.outputs.logs }}
        uses: ./.github/actions/benchsmith-upload
        with:
          name: ${{ steps.collect.outputs.logs }}
          path: |
            ${{ steps.collect.outputs.folder }}
            !${{ steps.collect.outputs.folder }}/logs/**/agentic/**/inputs.json

      - name: Run the unsure points again
        id: rerun
        if: ${{ inputs.baseline && steps.collect.outputs.results }}
        env: *submission
        run: |
          mapfile -t rerun < <(npx --no-install benchsmith compare "${RUNNER_TEMP}/baseline" "$(<"${RUNNER_TEMP}/run")" \
            --by-name --recipes "${RECIPES}" --out "${GENERATED}" --format json |
            node -e 'JSON.parse(fs.readFileSync(0)).reruns[0]?.args.forEach((word) => console.log(word))')
          ((${#rerun[@]} > 0)) || exit 0
          echo 'folders<<END' >>"${GITHUB_OUTPUT}"
          trap 'echo END >>"${GITHUB_OUTPUT}"' EXIT
          npx --no-install benchsmith "${rerun[@]}" --wait --job-name "${RUNNER_NAME}" >>"${GITHUB_OUTPUT}"
      - name: Release the nodes of the rerun
        if: ${{ always() && steps.rerun.outcome != 'skipped' }}
        timeout-minutes: 10
        run: *cancel-jobs
      - name: Upload the rerun's folder
        if: ${{ always() && steps.rerun.outputs.folders }}
        uses: ./.github/actions/benchsmith-upload
        with:
          name: ${{ steps.collect.outputs.logs }}_rerun
          path: |
            ${{ steps.rerun.outputs.folders }}
            !/**/logs/**/agentic/**/inputs.json
      - name: Gate on the baseline
        if: ${{ !cancelled() && steps.rerun.outcome != 'skipped' }}
        run: |
          npx --no-install benchsmith compare "${RUNNER_TEMP}/baseline" "$(<"${RUNNER_TEMP}/run")" --by-name \
            --recipes "${RECIPES}" --out "${GENERATED}" --format markdown | tee -a "${GITHUB_STEP_SUMMARY}"

  canary:
    name: ${{ matrix.job.name }} (canary)
    needs: plan
    if: ${{ inputs.canary && needs.plan.outputs.canaries != '[]' }}
    strategy:
      fail-fast: false
      matrix:
        job: ${{ fromJSON(needs.plan.outputs.canaries || '[]') }}
    runs-on: *runner
    timeout-minutes: ${{ matrix.job.timeout-minutes }}
    permissions: *permissions
    steps: *steps

  summary:
    needs: run
    if: ${{ !cancelled() && needs.run.result != 'skipped' }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/benchsmith-install
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: '*server_logs_*'
          path: ${{ runner.temp }}/runs

      - name: Tabulate
        run: npx --no-install benchsmith collect "${RUNNER_TEMP}/runs" --format markdown >>"${GITHUB_STEP_SUMMARY}"
      - name: Plot
        if: ${{ !cancelled() }}
        run: npx --no-install benchsmith report "${RUNNER_TEMP}/runs" --out "${RUNNER_TEMP}/report.html"
      - name: Upload the report
        if: ${{ !cancelled() }}
        uses: ./.github/actions/benchsmith-upload
        with:
          name: report
          path: ${{ runner.temp }}/report.html
