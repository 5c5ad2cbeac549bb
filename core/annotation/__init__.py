"""Labelling by people, under the protocol of Baly et al."""
