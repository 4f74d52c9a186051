"""The tests of a file. Each gives a finding only for a change beyond both chance and the tolerance."""
