"""The first thing that the rules of an old project import. It tells their user what to do."""

raise ImportError("this project was made by an earlier thalweg; run `thalweg upgrade .` in it")
