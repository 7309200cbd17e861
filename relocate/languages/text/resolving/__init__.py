"""What a mention names in the tree before the move.

anchors    the directories from which it may start, likeliest first
locating   how far its components lead from one of those
wildcards  which files a pattern matches, before the move and after it
"""
