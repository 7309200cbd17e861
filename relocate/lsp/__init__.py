"""`relocate lsp`: the Language Server Protocol, in front of `commands/editing`. It makes no decisions.

server     the handlers
workspace  from the editor's addresses to repositories and their paths
messages   changes and findings, in the protocol's terms
worker     the one thread that plans
"""
