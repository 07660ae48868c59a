# Runs exported multi-node benchmarks through InferenceX's own template.
# Copy it to .github/workflows/ in a fork of InferenceX that holds your benchsmith project and its export.
name: InferenceX sweep
on: workflow_dispatch
permissions:
  contents: read
jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      jobs: ${{ steps.matrix.outputs.jobs }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/benchsmith-install
      - id: matrix
        run: |
          jobs="$(npx --no-install benchsmith matrix --format inputs)"
          echo "jobs=${jobs}" >>"${GITHUB_OUTPUT}"
  run:
    needs: plan
    strategy:
      fail-fast: false
      matrix:
        job: ${{ fromJSON(needs.plan.outputs.jobs) }}
    uses: ./.github/workflows/benchmark-multinode-tmpl.yml
    secrets:
      INFERENCEX_OFFICIAL_RO_HF_TOKEN: ${{ secrets.HF_TOKEN }}
    with:
      config: ${{ matrix.job.config }}
      runner: ${{ matrix.job.runner }}
      node-count: ${{ matrix.job.node-count }}
      priority: ${{ matrix.job.priority }}
      queue-token: ${{ matrix.job.queue-token }}
      conc-list: ${{ matrix.job.conc-list }}
      run-eval: ${{ matrix.job.run-eval }}
      eval-only: ${{ matrix.job.eval-only }}
      eval-framework: ${{ matrix.job.eval-framework }}
      eval-suite: ${{ matrix.job.eval-suite }}
      eval-conc: ${{ matrix.job.eval-conc }}
      eval-limit: ${{ matrix.job.eval-limit }}
      require-power: ${{ matrix.job.require-power }}
      scenario-type: ${{ matrix.job.scenario-type }}
      conc: ${{ matrix.job.conc }}
      duration: ${{ matrix.job.duration }}
      agentx-fast: ${{ matrix.job.agentx-fast }}
      total-cpu-dram-gb: ${{ matrix.job.total-cpu-dram-gb }}
