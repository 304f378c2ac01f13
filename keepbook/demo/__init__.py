"""The demo's scenes. Each module in `scenes` has an `ORDER` and a `play`, and works through the HTTP API."""
