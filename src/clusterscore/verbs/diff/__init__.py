"""What changed between two clusterings?"""
