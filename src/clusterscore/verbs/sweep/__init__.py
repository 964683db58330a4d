"""Where should these links, or this tree, be cut?"""
