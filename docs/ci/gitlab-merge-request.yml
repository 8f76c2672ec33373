# Audits the `model` in pyproject.toml, with as few images as settle the verdict.
# It goes in the same file as the job in gitlab.yml, whose runner, folders and artifacts it shares.
style-leakage-quick:
  extends: style-leakage
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  timeout: 3h
  variables:
    RUNNER_SCRIPT_TIMEOUT: 2h30m # less than the job's, so that the report is still uploaded
  script:
    - pip install ./tools/arena-bench # your copy: a checkout, a wheel or a git URL
    # The release job makes the baseline. Without one, the limits alone decide.
    - |
      set -- --arena-gate --arena-early-stop --arena-max-images=2000
      if [ -e baseline/report.json ]; then set -- "$@" --arena-baseline=baseline/report.json; fi
      arena-bench run "$@"
