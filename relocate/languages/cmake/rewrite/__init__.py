"""Edits that keep the build what it was.

`goals` says what each path must name, and `solver` picks the literals to change, trying `candidates` against
a `prediction`. The other modules add arguments or commands where no literal can serve.
"""
