"""MySQL, the one source of truth: tables, migrations, and one module of queries a subject."""
