# promtool test rules tests/operations/alerts.test.yml
rule_files: [../../docs/alerts.yml]
tests:
  - name: one confirm in 25 fails, one transaction in 200 is slow, and the rest is brief
    interval: 1m
    input_series:
      - {series: 'import_confirm_total{job="w", instance="a", status="COMPLETED"}', values: 0+24x20}
      - {series: 'import_confirm_total{job="w", instance="a", status="FAILED"}', values: 0+1x20}
      - {series: 'import_confirm_total{job="w", instance="b", status="COMPLETED"}', values: 0+24x20}
      - {series: 'import_confirm_total{job="w", instance="b", status="FAILED"}', values: 0+1x20}
      - {series: 'import_duration_seconds_bucket{job="w", phase="execute", le="20.0"}', values: 0+199x20}
      - {series: 'import_duration_seconds_bucket{job="w", phase="execute", le="60.0"}', values: 0+200x20}
      - {series: 'import_duration_seconds_bucket{job="w", phase="execute", le="+Inf"}', values: 0+200x20}
      - {series: 'tasks_oldest_waiting_seconds{job="w"}', values: 299x20}
      - {series: 'sap_receipts_unknown{job="w"}', values: 0x10 1x10}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 20m, exp_samples: []}

  - name: one confirm in 16 fails, one transaction in 50 is slow, and the rest lasts
    interval: 1m
    input_series:
      - {series: 'import_confirm_total{job="w", instance="a", status="COMPLETED"}', values: 0+15x20}
      - {series: 'import_confirm_total{job="w", instance="a", status="FAILED"}', values: 0+1x20}
      - {series: 'import_confirm_total{job="w", instance="b", status="COMPLETED"}', values: 0+15x20}
      - {series: 'import_confirm_total{job="w", instance="b", status="FAILED"}', values: 0+1x20}
      - {series: 'import_duration_seconds_bucket{job="w", phase="execute", le="20.0"}', values: 0+49x20}
      - {series: 'import_duration_seconds_bucket{job="w", phase="execute", le="60.0"}', values: 0+50x20}
      - {series: 'import_duration_seconds_bucket{job="w", phase="execute", le="+Inf"}', values: 0+50x20}
      - {series: 'tasks_oldest_waiting_seconds{job="w"}', values: 301x20}
      - {series: 'sap_receipts_unknown{job="w"}', values: 1x20}
    promql_expr_test:
      - expr: 'count by (alertname) (ALERTS{alertstate="firing"})'
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="ImportConfirmsFailing"}', value: 1}
          - {labels: '{alertname="ImportTransactionsSlow"}', value: 1}
          - {labels: '{alertname="TasksNotStarting"}', value: 1}
          - {labels: '{alertname="SapReceiptsUnknown"}', value: 1}
