"""What users can ask for. A request declares an operation's arguments once: their names, kinds, defaults and meaning.

The Python API makes its signatures and their documentation from these, and the command line its options and help.
Nothing here imports a library, so that `--help` is quick.
"""
