"""One module for each analysis in `pipelines/catalogue.py`, which says all that learnmap knows of it."""
