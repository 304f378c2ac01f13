"""One module a subject, each with a `routes` blueprint that the app finds by itself."""
