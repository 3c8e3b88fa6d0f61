---
# Example rules for Prometheus. The thresholds suit a copy that may be some minutes behind.
groups:
  - name: millrace
    rules:
      - alert: MillraceDown
        expr: up{job="millrace"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Millrace does not answer. Its PostgreSQL sources keep their log meanwhile.

      - alert: MillraceJobNeedsAction
        expr: millrace_job_health == 3
        labels: {severity: critical}
        annotations:
          summary: "Run SHOW JOB {{ $labels.job_name }}. ErrorMsg or a table's Note says why."

      - alert: MillraceJobKeepsRetrying
        expr: increase(millrace_tasks_failed_total[5m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The job {{ $labels.job_name }} has been failing and retrying for 15 minutes."

      - alert: MillraceJobLags
        expr: millrace_lag_seconds > 300
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The job {{ $labels.job_name }} is {{ $value | humanizeDuration }} behind."

      - alert: MillraceSourceRetainsLog
        expr: millrace_source_retained_bytes > 10 * 2^30
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The source keeps {{ $value | humanize1024 }}B for {{ $labels.job_name }}."

      - alert: MillraceTableNotFollowed
        expr: millrace_tables{state=~"NEEDS_RESYNC|SKIPPED"} > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job_name }} has {{ $labels.state }} tables. See job_tables()."

      - alert: MillraceDiskNearlyFull
        expr: millrace_data_folder_free_bytes < 2 * 2^30
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The data folder's disk has {{ $value | humanize1024 }}B left."
