"""The firm's own records: products, assessments, suitability checks, trades and holdings."""
