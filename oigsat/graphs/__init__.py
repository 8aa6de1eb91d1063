"""Hypergraphs, the one-inclusion graph, and the flow and peeling algorithms on them."""
