name: Review benchmarks

on: pull_request

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RECIPES: recipes
  GENERATED: generated

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          # HEAD is the pull request merged into its base, so HEAD^1 is the base.
          fetch-depth: 2
          persist-credentials: false
      - id: install
        uses: ./.github/actions/benchsmith-install

      - name: Annotate diagnostics
        run: npx --no-install benchsmith check --recipes "${RECIPES}" --github

      - name: Check the generated files
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: npx --no-install benchsmith generate --recipes "${RECIPES}" --out "${GENERATED}" --check

      - name: Check the changelog
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: |
          if [[ -e perf-changelog.yaml || -n "$(git ls-tree HEAD^1 perf-changelog.yaml)" ]]; then
            npx --no-install benchsmith changelog --recipes "${RECIPES}" --out "${GENERATED}" --base HEAD^1 --check
          else
            echo "This project keeps no perf-changelog.yaml. Run benchsmith changelog to start one."
          fi

      - name: Summarise what changes on the cluster
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: |
          npx --no-install benchsmith diff --recipes "${RECIPES}" --out "${GENERATED}" --base HEAD^1 \
            --format markdown >>"${GITHUB_STEP_SUMMARY}"
