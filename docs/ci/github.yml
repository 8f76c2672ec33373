name: Style leakage
on:
  workflow_dispatch:
    inputs:
      model:
        description: A hub id, or a checkpoint's path on the runner
        required: true
permissions:
  contents: read
jobs:
  audit:
    runs-on: [self-hosted, linux] # with a GPU
    timeout-minutes: 720
    env:
      MODEL: ${{ inputs.model }}
      ARENA_CONTACT: ${{ vars.ARENA_CONTACT || format('{0}/{1}', github.server_url, github.repository) }}
    steps:
      # The runner empties its workspace, and GitHub's cache is too small for an audit.
      - name: Keep the weights and the store on the runner
        run: |
          echo "HF_HUB_CACHE=$HOME/arena-ci/hub" >> "$GITHUB_ENV"
          echo "ARENA_CACHE=$HOME/arena-ci/arena" >> "$GITHUB_ENV"
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14"
      - run: pip install ./tools/arena-bench # your copy: a checkout, a wheel or a git URL
      # With no baseline yet, the limits alone decide. Commit that run's report.json as the baseline.
      - name: Audit
        timeout-minutes: 690 # less than the job's, so that the report is still uploaded
        env:
          HF_TOKEN: ${{ secrets.HF_TOKEN }} # for a gated or private model
        run: |
          if [ -e baseline/report.json ]; then
            arena-bench run --model="$MODEL" --arena-gate --arena-baseline=baseline/report.json
          else
            echo "::notice::There is no baseline. Commit this run's report.json as baseline/report.json."
            arena-bench run --model="$MODEL" --arena-gate
          fi
      - if: always()
        run: cat arena-report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: arena-report
          path: arena-report
      - if: always()
        run: arena-bench store prune --unused-days 30
