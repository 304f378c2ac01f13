# Example Prometheus rules. operations.md says what to do about each.
groups:
  - name: keepbook
    rules:
      - alert: KeepbookStoreDown
        expr: keepbook_store_up == 0
        for: 1m
      - alert: KeepbookNoRelay
        expr: keepbook_relays == 0
        for: 1m
      - alert: KeepbookNoWorker
        expr: keepbook_workers == 0
        for: 1m
      - alert: KeepbookBacklogOld
        expr: keepbook_backlog_age_seconds > 300
        for: 5m
      - alert: KeepbookDeadEvents
        expr: keepbook_dead_events > 0
      - alert: KeepbookRecallDegraded
        expr: sum by (missing) (rate(keepbook_degraded_recalls_total[5m])) > 0
        for: 5m
      - alert: KeepbookRecallSlow
        expr: >
          histogram_quantile(0.95, sum by (le) (rate(keepbook_request_seconds_bucket{route=~".*/recall"}[5m]))) > 0.1
        for: 10m
      - alert: KeepbookServerErrors
        expr: sum(rate(keepbook_request_seconds_count{status=~"5.."}[5m])) > 0
        for: 5m
