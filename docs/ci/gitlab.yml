# Set MODEL when you start the pipeline. For a gated or private model, add HF_TOKEN as a masked
# CI/CD variable.
style-leakage:
  image: python:3.14
  tags: [gpu]
  rules:
    - if: $MODEL
  timeout: 12h
  variables:
    RUNNER_SCRIPT_TIMEOUT: 11h30m # less than the job's, so that the report is still uploaded
    ARENA_CONTACT: $CI_PROJECT_URL
    # A Docker runner keeps /cache between jobs. With another executor, name a folder that lasts.
    # GitLab's own `cache:` is not saved when a job runs out of time.
    HF_HUB_CACHE: /cache/arena-ci/hub
    ARENA_CACHE: /cache/arena-ci/arena
    PIP_CACHE_DIR: /cache/arena-ci/pip
  script:
    - pip install ./tools/arena-bench # your copy: a checkout, a wheel or a git URL
    # With no baseline yet, the limits alone decide. Commit that run's report.json as the baseline.
    - |
      if [ -e baseline/report.json ]; then
        arena-bench run --model="$MODEL" --arena-gate --arena-baseline=baseline/report.json
      else
        echo "There is no baseline. Commit this run's report.json as baseline/report.json."
        arena-bench run --model="$MODEL" --arena-gate
      fi
  after_script:
    - arena-bench store prune --unused-days 30
  artifacts:
    when: always
    paths: [arena-report]
    reports:
      junit: arena-report/junit.xml
