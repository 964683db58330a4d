"""Which method is best, over datasets and seeds?"""
