"""The figures, scenes and page that the results of every kind share."""
