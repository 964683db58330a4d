"""How good are these overlapping groups?"""
