"""Makes the edits. `goals` says what a name must lead to, and `spelling` finds a way to write that.

The passes, in their order:

aliases       namespace aliases and using-directives, through which other names are found
macro_bodies  names in macros, which must suit every place of use
uses          names in plain code
comments      names in comments, and in macros that nothing uses
blocks        the braces that open and close namespaces; `brace_lines` lays their text out
conflicts     reports what no edit can mend
"""
