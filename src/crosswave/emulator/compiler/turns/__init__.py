"""Runs a whole block in one call: its waves take turns, in a loop, between each two barriers.

`choice` says when. `segments` finds the stretches of code to loop over, and `loops` rewrites the
kernel. `slots` gives a place to each value that a wave needs again in a later turn.
"""
