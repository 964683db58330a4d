"""How good is this clustering?"""
