# Audits the `model` in pyproject.toml, with as few images as settle the verdict.
name: Style leakage (pull request)
on:
  pull_request:
    paths: [pyproject.toml, baseline/**] # and wherever your checkpoint or its settings are
permissions:
  contents: read
jobs:
  audit:
    # A fork's code must not run on your GPU machine.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: [self-hosted, linux] # with a GPU
    timeout-minutes: 180
    env:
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
      # The release recipe makes the baseline. Without one, the limits alone decide.
      - name: Audit
        timeout-minutes: 150 # less than the job's, so that the report is still uploaded
        env:
          HF_TOKEN: ${{ secrets.HF_TOKEN }} # for a gated or private model
        run: |
          set -- --arena-gate --arena-early-stop --arena-max-images=2000
          if [ -e baseline/report.json ]; then set -- "$@" --arena-baseline=baseline/report.json; fi
          arena-bench run "$@"
      - if: always()
        run: cat arena-report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: arena-report
          path: arena-report
      - if: always()
        run: arena-bench store prune --unused-days 30
