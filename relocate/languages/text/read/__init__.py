"""Finds the paths in text and what they name. `reading` takes each through these stages.

selection  the files and mentions that were asked for; `scanning` cuts the text into mentions
parsing    a mention's start, components and role; `quoting` finds the string around it
resolving  what it names: `bases` says where it may start, `locating` how far it leads from there,
           and `evidence` and `bare_words` whether to believe that

`labels`, `joined_paths` and `git_rules` read references of other shapes.
"""
