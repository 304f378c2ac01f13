"""Mail servers, and the formats that mail arrives in."""
