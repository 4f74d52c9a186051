"""From the inputs named to rows that can be visited, here or on a cluster."""
