"""The firm's own documents, and finding the passage that answers a question."""
