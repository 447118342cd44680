# The deployments of `itemlint serve`, for a Prefect server and a work pool that you already run.
# The steps are in docs/operations.md. itemlint must be installed where the worker runs, and both paths must be
# valid there. Give API keys to the worker's environment: job variables are stored on the server.
name: itemlint

# The flows come from the installed package, so there is no code to fetch.
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: /

definitions:
  pool: &pool
    name: itemlint
    job_variables:
      env:
        ITEMLINT_CONFIG: "{{ $ITEMLINT_CONFIG }}"
        ITEMLINT_HOME: "{{ $ITEMLINT_HOME }}"
        PREFECT_LOGGING_EXTRA_LOGGERS: itemlint
        DO_NOT_TRACK: "1"

deployments:
  - name: nightly
    entrypoint: itemlint.flows.deployed.deployed_audit
    work_pool: *pool
    schedules:
      - slug: nightly
        cron: "0 2 * * *"
        timezone: UTC

  - name: on-demand
    entrypoint: itemlint.flows.deployed.deployed_audit
    work_pool: *pool

  - name: on-demand
    entrypoint: itemlint.flows.calibrate.deployed_calibration
    work_pool: *pool

  - name: on-demand
    entrypoint: itemlint.flows.repair.deployed_repair
    work_pool: *pool
